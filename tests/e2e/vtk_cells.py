"""Prints as JSON what VTK reads from an XDMF file: each block's values, and its cells' bounds."""

import json
import sys

from vtkmodules.vtkCommonDataModel import vtkMultiBlockDataSet
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader


def describe(grid):
    cells = range(grid.GetNumberOfCells())
    arrays = map(grid.GetCellData().GetArray, range(grid.GetCellData().GetNumberOfArrays()))
    values = {array.GetName(): [array.GetTuple1(cell) for cell in cells] for array in arrays}
    return values | {"bounds": [grid.GetCell(cell).GetBounds() for cell in cells]}


reader = vtkXdmfReader()
reader.SetFileName(sys.argv[1])
reader.Update()
whole = reader.GetOutputDataObject(0)
several = isinstance(whole, vtkMultiBlockDataSet)
grids = map(whole.GetBlock, range(whole.GetNumberOfBlocks())) if several else [whole]
print(json.dumps([describe(grid) for grid in grids]))
