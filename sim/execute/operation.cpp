#include "execute/operation.h"
