/* The parts of the C++ library that device code uses. */
#include <algorithm>
#include <limits>
#include <type_traits>
