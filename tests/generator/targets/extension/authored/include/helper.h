#define FROM_HEADER 30

extern "C" int FromLibrary();  // the test builds it into lib/libhelper.a
