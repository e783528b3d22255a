// OpenCV's core names this, but calls it only for OpenGL's buffers, which fourcorner never makes.
extern "C" void* glXGetProcAddressARB(const unsigned char* /*name*/) { return nullptr; }
