// The vendor's library for memory that several chips share. Generated kernels include it whether or not they use it.
// davsim simulates one chip, so this declares nothing, and a call is refused by name.
#pragma once
