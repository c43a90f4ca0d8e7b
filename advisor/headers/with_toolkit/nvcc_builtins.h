// What nvcc gives host code and clang does not.
#pragma clang system_header

template <class Left, class Right> __host__ auto min(Left left, Right right) -> decltype(left + right);
template <class Left, class Right> __host__ auto max(Left left, Right right) -> decltype(left + right);
