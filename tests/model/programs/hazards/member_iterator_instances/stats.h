#pragma once
template <class Iterator> unsigned total(Iterator first, Iterator last);
