// The service, with a word in every name for which a recording can be searched.
#define guard stranger_guard
#define serve stranger_serve
#include "service.c"
