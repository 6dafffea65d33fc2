"""Suffix arrays, the Burrows-Wheeler transform, FM-indexes and alignment, on a GPU or the CPU.

Texts are bytes, any buffer, or NumPy, PyTorch or CuPy arrays of integers. Host input gives NumPy
arrays. Input on a GPU is not copied, and gives arrays of its own library on that GPU.

These keywords change no result. An Index takes the last two when it is built or loaded.

device:  "auto", "cpu", "cuda" or "cuda:N". The default is $WARPWHEEL_DEVICE, or "auto".
threads: of the CPU; 0 is all.
memory:  a cap on the working memory, as bytes or as in "10G". The default is $WARPWHEEL_MEMORY.
"""

from . import _core
from ._aligning import Aligner, Alignment, align, align_file
from ._corpus import repeated_ranges
from ._devices import DeviceInfo, devices, release_memory
from ._genomes import GenomeAlignment, align_genomes
from ._index import Index
from ._matches import maximal_matches
from ._mem import Mem
from ._sequences import read_sequences
from ._sets import recover_set, set_bwt
from ._sorting import bwt, bwt_blocks, lcp, suffix_array, suffix_array_and_lcp, unbwt, unbwt_blocks

__version__ = _core.version

__all__ = [
    "Aligner",
    "Alignment",
    "DeviceInfo",
    "GenomeAlignment",
    "Index",
    "Mem",
    "align",
    "align_file",
    "align_genomes",
    "bwt",
    "bwt_blocks",
    "devices",
    "lcp",
    "maximal_matches",
    "read_sequences",
    "recover_set",
    "release_memory",
    "repeated_ranges",
    "set_bwt",
    "suffix_array",
    "suffix_array_and_lcp",
    "unbwt",
    "unbwt_blocks",
]
