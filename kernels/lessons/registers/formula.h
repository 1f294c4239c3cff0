// GELU is max(x, 0) - |x| q, where q is the tail of the normal distribution beyond |x|.
// With t = 1 / (1 + P |x|), q = exp(-x^2 / 2) (B1 t + ... + B5 t^5): Abramowitz and Stegun, 26.2.17.
#pragma once

constexpr float DENSITY = 0.39894228F; // 1 / sqrt(2 pi)
constexpr float P = 0.2316419F;
constexpr float B1 = 0.31938153F * DENSITY, B2 = -0.356563782F * DENSITY, B3 = 1.781477937F * DENSITY,
                B4 = -1.821255978F * DENSITY, B5 = 1.330274429F * DENSITY;
