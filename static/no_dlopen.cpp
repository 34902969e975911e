// SQLite can load extensions, which Contend never asks for. In a static program that would bring
// in a second C library, so the linker sends its dlopen here.

extern "C" void* __wrap_dlopen(const char* /*path*/, int /*flags*/) { return nullptr; }
