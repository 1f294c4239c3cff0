// How many blocks fill the chip that the program runs on.
#pragma once

#include "tiling/platform/platform_ascendc.h"

inline uint32_t cube_cores() { return platform_ascendc::PlatformAscendCManager::GetInstance()->GetCoreNumAic(); }
inline uint32_t vector_cores() { return platform_ascendc::PlatformAscendCManager::GetInstance()->GetCoreNumAiv(); }

// Each core that starts adds to the launch, so start none that would have no work.
inline uint32_t cube_cores_for(uint32_t pieces) { return pieces < cube_cores() ? pieces : cube_cores(); }
inline uint32_t vector_cores_for(uint32_t pieces) { return pieces < vector_cores() ? pieces : vector_cores(); }
