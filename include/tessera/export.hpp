#pragma once

#define TESSERA_API __attribute__((visibility("default")))
