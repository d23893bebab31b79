"""Former import path."""

from generator.folders import SUBFOLDERS as SUBFOLDERS
from generator.folders import DiskFolder as DiskFolder
from generator.folders import Folder as Folder
