#pragma once

template <class Number> void relax(Number *values, int rounds);

template <class Number> class Grid {
public:
    Grid();
    Number first() const;
    Number *values;
};
