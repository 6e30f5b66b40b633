// A program to be recorded: it pretends to be a game, with threads for drawing, physics and loading.
//
//     demo [FRAMES [SHADING]]
//
// A frame takes about 3 ms of CPU time. SHADING (default 1) multiplies the work of game::Renderer::shade alone.
#include "noise.h"

#include <cstdlib>
#include <ctime>
#include <pthread.h>

namespace game {

struct Settings {
    int frames, shading;
};

static thread_local volatile double result;

template <typename T> [[gnu::always_inline]] inline T blend(T a, T b) {
    return a * T(0.75) + b * T(0.25);
}

class Renderer {
  public:
    explicit Renderer(int shading) : shading_(shading) {}

    [[gnu::noinline]] void draw_frame() {
        result = shade(result);
        result = noise::smooth(generator_, 3);
        for (int i = 0; i < 8; i++)
            result = noise::smooth(generator_, 4);
    }

  private:
    [[gnu::noinline]] double shade(double colour) const {
        for (int i = 0; i < 400000 * shading_; i++)
            colour = blend<double>(colour, i);
        return colour;
    }

    int shading_;
    noise::Generator generator_{1};
};

template <typename T> struct World {
    T position, speed;

    [[gnu::noinline]] void integrate(int steps) {
        for (int i = 0; i < steps; i++) {
            speed = blend<T>(speed, 1 - position);
            position += speed / 8 + T(i & 1);
        }
    }

    [[gnu::noinline]] void step() {
        integrate(60000);
        result = position;
    }
};

[[gnu::noinline]] static void wait_for_disk() {
    const timespec pause = {0, 2000000};
    nanosleep(&pause, nullptr);
}

static void *run_physics(void *settings) {
    pthread_setname_np(pthread_self(), "physics");
    World<float> world = {0, 1};
    for (int i = 0; i < static_cast<Settings *>(settings)->frames; i++)
        world.step();
    return nullptr;
}

static void *run_loader(void *settings) {
    pthread_setname_np(pthread_self(), "asset loader");
    noise::Generator generator(2);
    for (int i = 0; i < static_cast<Settings *>(settings)->frames / 2; i++) {
        wait_for_disk();
        result = static_cast<double>(generator.next(200000));
    }
    return nullptr;
}

} // namespace game

int main(int argc, char **argv) {
    game::Settings settings = {argc > 1 ? atoi(argv[1]) : 100, argc > 2 ? atoi(argv[2]) : 1};
    pthread_t physics, loader;
    if (pthread_create(&physics, nullptr, game::run_physics, &settings) != 0 ||
        pthread_create(&loader, nullptr, game::run_loader, &settings) != 0)
        return 1;

    game::Renderer renderer(settings.shading);
    for (int i = 0; i < settings.frames; i++)
        renderer.draw_frame();

    pthread_join(physics, nullptr);
    pthread_join(loader, nullptr);
    return 0;
}
