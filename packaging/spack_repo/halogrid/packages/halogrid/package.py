from pathlib import Path

from spack.package import conflicts, depends_on, license, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Halogrid(CMakePackage, CudaPackage):
    """Solves 2D five-point systems across the GPUs of a cluster, and measures those GPUs."""

    # The checkout that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("MIT")

    version("main", branch="main")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type="build")
    depends_on("pkgconfig", type="build")

    depends_on("cli11@2.1:")
    depends_on("fmt@9:")
    depends_on("hdf5@1.10.7: +mpi")
    depends_on("hwloc@2.1:")
    depends_on("libpng@1.6.21:")
    depends_on("mpi@3:")
    depends_on("nlohmann-json@3.10:")
    depends_on("tomlplusplus@3:")
    depends_on("cuda@12.6:", when="+cuda")

    for arch in CudaPackage.cuda_arch_values:
        if int(arch.rstrip("af")) < 80:
            conflicts(f"cuda_arch={arch}", msg="halogrid needs compute capability 8.0 or later")
        else:
            depends_on(f"nccl@2.17: cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")

    conflicts("+cuda cuda_arch=none", msg="name the GPUs, such as cuda_arch=80,90")
    conflicts("%gcc@:11")

    def cmake_args(self) -> list[str]:
        arguments = [self.define_from_variant("HALOGRID_CUDA", "cuda")]
        if self.spec.satisfies("+cuda"):
            architectures = self.spec.variants["cuda_arch"].value
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", architectures))
        return arguments
