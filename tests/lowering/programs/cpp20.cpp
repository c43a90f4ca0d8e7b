// What C++20 adds.
#include "cases.h"
#include <algorithm>
#include <bit>
#include <compare>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

CASE(unequal_by_equal) {
struct T { bool operator==(const T &) const { return cell[0]++; } };
void run() { T a, b; (void)(a != b); }
}
CASE(reversed_equal) {
struct T { bool operator==(int *p) const { return *p = 4; } };
void run() { T a; (void)(cell == a); }
}
CASE(less_by_ordering) {
struct T { std::strong_ordering operator<=>(const T &) const { return cell[0]++ <=> 1; } };
void run() { T a, b; (void)(a < b); }
}
CASE(defaulted_comparison) {
struct M { bool operator==(const M &) const { return cell[0]++; } };
struct T { M m; bool operator==(const T &) const = default; };
void run() { T a, b; (void)(a == b); }
}
CASE(defaulted_friend) {
struct M { bool operator==(const M &) const { return cell[0]++; } };
struct T { M m; friend bool operator==(const T &, const T &) = default; };
void run() { T a, b; (void)(a == b); }
}
CASE(sorted_by_defaulted_ordering) {
struct M { std::strong_ordering operator<=>(const M &) const { return cell[0]++ <=> 1; } };
struct T { M m; auto operator<=>(const T &) const = default; };
void run() { T all[2]; std::min_element(all, all + 2); }
}
CASE(library_uses_rewritten) {
struct T { std::strong_ordering operator<=>(const T &) const { return cell[0]++ <=> 1; } };
void run() { T a, b; (void)std::min(a, b); }
}
CASE(aggregate_in_parentheses) {
struct T { int *p; int n; };
void run() { std::vector<T> v; v.emplace_back(cell, 1); *v[0].p = 4; }
}
CASE(range_with_initializer) {
struct T { ~T() { cell[1]++; } };
void run() { for (T t; int &x : cell) x = 4; }
}
CASE(range_tests_with_equal) {
struct I { int *p; int &operator*() { return *p; } void operator++() { p++; } };
struct S { bool operator==(const I &i) const { cell[3]++; return i.p == cell + 2; } };
struct R { I begin() { return {cell}; } S end() { return {}; } };
void run() { for (int &x : R()) x = 4; }
}
CASE(span_of_array) {
void set(std::span<int> s) { s.subspan(1)[0] = 4; }
void run() { set(cell); }
}
CASE(span_of_own_range) {
struct R { int *begin() { cell[1]++; return cell; } int *end() { return cell + 1; } };
void set(std::span<int> s) { s[0] = 4; }
void run() { R r; set(r); }
}
CASE(span_of_vector) {
void set(std::span<int *> s) { for (int *p : s) *p = 4; }
void run() { std::vector<int *> v{cell}; set(v); }
}
CASE(ranges_algorithm) {
void run() { std::ranges::for_each(cell, [](int &x) { x = 4; }); }
}
CASE(erased_if) {
void run() { std::vector<int> v{1}; std::erase_if(v, [](int) { return cell[0]++; }); }
}
CASE(emplaced_by_construct_at) {
struct T { int *p; T(int *q) : p(q) { cell[1]++; } };
void run() { std::vector<T> v; v.emplace_back(cell); *v[0].p = 4; }
}
CASE(map_contains) {
struct K { std::strong_ordering operator<=>(const K &) const { return cell[0]++ <=> 1; } };
void find(std::map<K, int> &m) { m.contains(K()); }
void run() { std::map<K, int> m; m[K()]; find(m); }
}
CASE(template_lambda) {
void run() { []<class T>(T *p) { *p = 4; }(cell); }
}
CASE(binding_is_captured) {
struct T { int *p; };
void run() { auto [p] = T{cell}; [=] { *p = 4; }(); }
}
CASE(deleter_of_lambda_type) {
using D = decltype([](int *p) { *p = 4; });
void run() { std::unique_ptr<int, D> o(cell); }
}
CASE(constrained_destructor) {
template <class T> struct S { ~S() requires(sizeof(T) > 1) { cell[0] = 4; }
~S() = default; };
void run() { S<int> s; }
}
CASE(bit_cast) {
void run() { *std::bit_cast<int *>(std::bit_cast<long>(+cell)) = 4; }
}
CASE(likely_branch) {
void run() { if (cell[0]) [[likely]] poke(cell); }
}
CASE(object_as_template_argument) {
struct P { int *p; };
template <P place> void set() { *place.p = 4; }
void run() { set<P{cell}>(); }
}
