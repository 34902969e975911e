#include "analysis/binary/symbolizer.hpp"
