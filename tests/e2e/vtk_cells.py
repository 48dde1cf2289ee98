"""Prints as JSON what VTK reads from an XDMF file: each block's values, and its cells' bounds."""

import json
import sys

from vtkmodules.vtkFiltersCore import vtkThreshold
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader


def describe(grid):
    cells = range(grid.GetNumberOfCells())
    arrays = map(grid.GetCellData().GetArray, range(grid.GetCellData().GetNumberOfArrays()))
    values = {array.GetName(): [array.GetTuple1(cell) for cell in cells] for array in arrays}
    return values | {"bounds": [grid.GetCell(cell).GetBounds() for cell in cells]}


reader = vtkXdmfReader()
reader.SetFileName(sys.argv[1])
# Filters lose the cells of some grids that the reader alone gives rightly. This one keeps all.
whole = vtkThreshold()
whole.SetInputConnection(reader.GetOutputPort())
whole.SetInputArrayToProcess(
    0, 0, 0, "vtkDataObject::FIELD_ASSOCIATION_CELLS", "vtkDataSetAttributes::SCALARS"
)
whole.Update()
blocks = whole.GetOutputDataObject(0)
grids = map(blocks.GetBlock, range(blocks.GetNumberOfBlocks()))
print(json.dumps([describe(grid) for grid in grids]))
