#pragma once

#include "report/wording.hpp"
