// The demo's shared library.
#pragma once

#include <cstdint>

namespace noise {

class Generator {
  public:
    explicit Generator(uint64_t seed) : state_(seed) {}
    uint64_t next(int rounds);

  private:
    uint64_t state_;
};

double smooth(Generator &generator, int octaves);

} // namespace noise
