#pragma once
#include <vector>

class Field {
public:
    explicit Field(int size);
    int advance(int amount);

private:
    std::vector<int> now, before;
    int *on_device;
};
