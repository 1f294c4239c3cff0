#include "support/test_device.h"
