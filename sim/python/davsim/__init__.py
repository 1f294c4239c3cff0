"""Runs Ascend C kernels and operators on arrays and tensors, and reports how long they would take on the chip.

This package only drives the `davsim` command, so a kernel that crashes cannot take the interpreter with it.
"""

from .command import DavsimError, InputError, find_command
from .launches import Input, Kernel, Operator, Output, Tiling, Workspace
from .magic import load_ipython_extension
from .pytorch import torch_op
from .report import L2, Advice, Dram, Energy, Finding, Launch, Location, Pipe, Report, Traffic
from .running import FindingWarning, ProgramError, Result, Session, run
from .sweeps import read_sweep, sweep

__version__ = "0.1.0"

__all__ = [
    "L2",
    "Advice",
    "DavsimError",
    "Dram",
    "Energy",
    "Finding",
    "FindingWarning",
    "Input",
    "InputError",
    "Kernel",
    "Launch",
    "Location",
    "Operator",
    "Output",
    "Pipe",
    "ProgramError",
    "Report",
    "Result",
    "Session",
    "Tiling",
    "Traffic",
    "Workspace",
    "find_command",
    "load_ipython_extension",
    "read_sweep",
    "run",
    "sweep",
    "torch_op",
]
