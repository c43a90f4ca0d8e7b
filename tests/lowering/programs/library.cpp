// What the C and C++ libraries do with the program's pointers and functions.
#include "cases.h"
#include <algorithm>
#include <any>
#include <array>
#include <atomic>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <queue>
#include <random>
#include <set>
#include <sstream>
#include <stack>
#include <string>
#include <thread>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

CASE(vector_of_count) {
struct T { int *p = cell; ~T() { cell[1]++; } };
void run() { std::vector<T> v(2); *v[1].p = 4; }
}
CASE(vector_of_copies) {
void run() { std::vector<int *> v(2, cell); *v.back() = 4; }
}
CASE(vector_of_range) {
struct T { int *p; T(int &r) : p(&r) {} };
void run() { std::vector<T> v(cell, cell + 2); *v[0].p = 4; }
}
CASE(vector_nested) {
void run() { std::vector<std::vector<int *>> v(2); v[1].push_back(cell); auto w = v; *w[1][0] = 4; }
}
CASE(vector_nested_list) {
void run() { std::vector<std::vector<int *>> v{{cell}, {}}; *v[0][0] = 4; }
}
CASE(vector_nested_emplace) {
void run() { std::vector<std::vector<int *>> v; v.emplace_back(2, cell); *v[0][0] = 4; }
}
CASE(vector_grows) {
struct T { T() {} T(T &&) noexcept { cell[0]++; } };
void grow(std::vector<T> &v) { v.reserve(9); }
void run() { std::vector<T> v(1); grow(v); }
}
CASE(vector_compared) {
struct T { bool operator==(const T &) const { return cell[0]++; } };
void run() { std::vector<T> a(1), b(1); (void)(a == b); }
}
CASE(vector_of_wrappers) {
void run() { std::vector<std::reference_wrapper<int>> v(cell, cell + 2); v[0].get() = 4; }
}
CASE(vector_of_views) {
void run() { std::vector<std::string_view> v; v.emplace_back((char *)cell, 4); *(int *)v[0].data() = 4; }
}
CASE(vector_storage_moves) {
void set(int *p) { *p = 4; }
int get(const std::vector<int> &v) { return v[0]; }
void run() { std::vector<int> a(2); int *p = a.data(); std::vector<std::vector<int>> all; all.emplace_back(std::move(a)); set(p); get(all[0]); }
}
CASE(vector_storage_in_pair) {
void set(int *p) { *p = 4; }
int get(const std::vector<int> &v) { return v[0]; }
void run() { std::vector<int> a(2); int *p = a.data(); auto both = std::make_pair(1, std::move(a)); set(p); get(both.second); }
}
CASE(vector_storage_in_owner) {
void set(int *p) { *p = 4; }
int get(const std::vector<int> &v) { return v[0]; }
void run() { std::vector<int> a(2); int *p = a.data(); auto o = std::make_unique<std::vector<int>>(std::move(a)); set(p); get(*o); }
}
CASE(vector_copy_reads) {
void set(std::vector<int> &v) { v[0] = 4; }
void copy(const std::vector<int> &v) { std::optional<std::vector<int>> o(v); }
void pair(const std::vector<int> &v) { auto p = std::make_pair(v, 1); }
void hold(const std::vector<int> &v) { [v] { return v.size(); }(); }
void run() { std::vector<int> a(2); set(a); copy(a); pair(a); hold(a); }
}
CASE(vector_assignment_writes) {
struct T { std::vector<int> v{1, 2}; };
int get(int *p) { return *p; }
void assign(T &a, T &b) { a = b; }
void run() { T a, b; int *p = a.v.data(); assign(a, b); get(p); }
}
CASE(deque_and_list) {
void run() { std::deque<int *> d{cell}; std::list<int *> l(d.begin(), d.end()); **l.rbegin() = 4; }
}
CASE(list_spliced) {
void run() { std::list<int *> a{cell}, b; b.splice(b.end(), a); *b.front() = 4; }
}
CASE(queue_of_functions) {
void run() { std::queue<std::function<void()>> q; q.push([] { cell[0] = 4; }); q.front()(); q.pop(); }
}
CASE(function_emplaced) {
void work() { cell[1] = 4; }
void call(std::vector<std::function<void()>> &v) { for (auto &f : v) f(); }
void run() { std::vector<std::function<void()>> v; v.emplace_back([] { cell[0] = 4; }); v.emplace_back(work); call(v); }
}
CASE(function_in_map) {
void call(std::map<int, std::function<void()>> &m) { m[1](); }
void run() { std::map<int, std::function<void()>> m; m.emplace(1, [] { cell[0] = 4; }); call(m); }
}
CASE(function_in_pair) {
void call(std::function<void()> &f) { f(); }
void run() { std::pair<int, std::function<void()>> p(1, [] { cell[0] = 4; }); call(p.second); }
}
CASE(function_in_optional) {
void call(std::function<void()> &f) { f(); }
void run() { std::optional<std::function<void()>> o; o = [] { cell[0] = 4; }; call(*o); }
}
CASE(function_made_shared) {
struct F { int *p; void operator()() { *p = 4; } };
void call(std::function<void()> &f) { f(); }
void run() { call(*std::make_shared<std::function<void()>>(F{cell})); }
}
CASE(function_object_with_pointer) {
struct F { int *p; void operator()() { *p = 4; } };
void call(std::function<void()> f) { f(); }
void run() { std::function<void()> f = F{cell}; call(f); }
}
CASE(function_converts_argument) {
struct T { int *p; T(int *q) : p(q) { cell[1]++; } ~T() { cell[2]++; } };
void work(T t) { *t.p = 4; }
void call(std::function<void(int *)> &f) { f(cell); }
void run() { std::function<void(int *)> f = work; call(f); }
}
CASE(function_drops_result) {
struct T { ~T() { cell[0]++; } };
void run() { std::function<void()> f = [] { return T(); }; f(); }
}
CASE(function_copies_argument) {
struct T { T() {} T(const T &) { cell[0]++; } };
void call(std::function<void(const T &)> &f, const T &t) { f(t); }
void run() { std::function<void(const T &)> f = [](T) {}; call(f, T()); }
}
CASE(function_of_method) {
struct T { int *p = cell; void set() { *p = 4; } };
void call(std::function<void(T &)> &f) { T t; f(t); }
void run() { std::function<void(T &)> f = &T::set; call(f); }
}
CASE(function_of_function) {
void run() { std::function<int(int *)> f = [](int *p) { return *p = 4; }; std::function<void(int *)> g = f; g(cell); }
}
CASE(function_gives_reference) {
void run() { std::function<int &()> f = []() -> int & { return cell[0]; }; f() = 4; }
}
CASE(function_reads_result) {
int &place() { return cell[0]; }
void run() { std::function<int()> f = place; f(); }
}
CASE(bound_and_invoked) {
void work(int *p) { *p = 4; }
void run() { std::bind(work, cell)(); std::invoke(work, cell + 1); std::apply(work, std::make_tuple(cell + 2)); }
}
CASE(map_makes_value) {
struct T { int *p = cell; };
void run() { std::map<int, T> m; *m[1].p = 4; }
}
CASE(map_with_order) {
struct Less { bool operator()(int a, int b) const { cell[0]++; return a < b; } };
void find(std::map<int, int, Less> &m) { m.at(1); }
void run() { std::map<int, int, Less> m{{1, 2}}; find(m); }
}
CASE(map_with_key) {
struct K { int n; bool operator<(const K &o) const { cell[0]++; return n < o.n; } };
void find(const std::map<K, int> &m) { m.at(K{1}); }
void run() { std::map<K, int> m; m[K{1}] = 2; find(m); }
}
CASE(map_reads_key) {
void set(std::string &s) { s[0] = 'b'; }
void find(const std::map<std::string, int, std::less<>> &m, const std::string &s) { m.count(s); }
void run() { std::string s(40, 'a'); std::map<std::string, int, std::less<>> m; m[s] = 1; set(s); find(m, s); }
}
CASE(map_insert_result) {
void run() { std::map<int, int *> m; *m.insert({1, cell}).first->second = 4; }
}
CASE(map_binding) {
void run() { std::map<int, int *> m; auto [at, is_new] = m.try_emplace(1, cell); *at->second = 4; for (auto &[k, p] : m) p[k] = 4; }
}
CASE(map_of_owners) {
struct T { ~T() { cell[0]++; } };
void drop(std::map<int, std::unique_ptr<T>> &m) { m.erase(1); }
void run() { std::map<int, std::unique_ptr<T>> m; m.emplace(1, new T); drop(m); }
}
CASE(hashed) {
struct H { size_t operator()(int n) const { cell[0]++; return n; } };
void copy(std::unordered_map<int, int, H> &m) { auto other = m; (void)(other == m); }
void run() { std::unordered_map<int, int, H> m; m[1] = 2; copy(m); }
}
CASE(heap_order) {
struct T { int n; bool operator<(const T &o) const { cell[0]++; return n < o.n; } };
void drop(std::priority_queue<T> &q) { q.pop(); }
void run() { std::priority_queue<T> q; for (int n : {1, 2, 3}) q.push(T{n}); drop(q); }
}
CASE(owner_with_deleter) {
void run() { auto end = [](int *p) { *p = 4; }; std::unique_ptr<int, decltype(end)> o(cell, end); }
}
CASE(owner_with_function) {
void end(int *p) { *p = 4; }
void run() { std::unique_ptr<int, void (*)(int *)> o(cell, end); auto other = std::move(o); }
}
CASE(owner_deleter_is_destroyed) {
struct D { void operator()(int *) {} ~D() { cell[0]++; } };
void run() { std::unique_ptr<int, D> o; }
}
CASE(owner_deleter_is_made) {
struct D { int *p = cell; void operator()(int *) { *p = 4; } };
void run() { int x; std::unique_ptr<int, D> o(&x); }
}
CASE(owner_deleter_inherits) {
struct B { void operator()(int *p) { *p = 4; } };
struct D : B {};
void run() { std::unique_ptr<int, D> o(cell); }
}
CASE(owner_becomes_shared) {
struct D { void operator()(int *p) { *p = 4; } };
void drop(std::shared_ptr<int> &s) { s.reset(); }
void run() { std::shared_ptr<int> s = std::unique_ptr<int, D>(cell); drop(s); }
}
CASE(owner_of_array) {
struct T { int *p = cell; ~T() { *p = 4; } };
void run() { auto o = std::make_unique<T[]>(2); }
}
CASE(shared_with_generic_deleter) {
void run() { std::shared_ptr<int> s(cell, [](auto *p) { *p = 4; }); }
}
CASE(shared_with_template_deleter) {
template <class T> struct D { void operator()(T *p) { *p = 4; } };
void drop(std::shared_ptr<int> &s) { s = nullptr; }
void run() { std::shared_ptr<int> s(cell, D<int>()); drop(s); }
}
CASE(shared_deleter_is_destroyed) {
struct D { void operator()(int *) {} ~D() { cell[0]++; } };
std::shared_ptr<int> make() { return std::shared_ptr<int>(cell, D()); }
void run() { make(); }
}
CASE(shared_void) {
void end(void *p) { *(int *)p = 4; }
void run() { std::shared_ptr<void> s(cell, end); }
}
CASE(shared_void_remembers) {
struct T { ~T() { cell[0]++; } };
std::shared_ptr<void> make() { return std::make_shared<T>(); }
void run() { make(); }
}
CASE(shared_base_remembers) {
struct B {};
struct D : B { ~D() { cell[0]++; } };
std::shared_ptr<B> make() { return std::make_shared<D>(); }
void run() { make(); }
}
CASE(shared_cast_keeps_deleter) {
std::shared_ptr<const int> make() { return std::shared_ptr<int>(cell, [](int *p) { *p = 4; }); }
void run() { std::const_pointer_cast<int>(make()); }
}
CASE(shared_alias) {
struct T { int x; ~T() { cell[0]++; } };
std::shared_ptr<int> make() { auto t = std::make_shared<T>(); return {t, &t->x}; }
void run() { make(); }
}
CASE(shared_from_weak) {
struct T : std::enable_shared_from_this<T> { int *p = cell; };
void run() { auto t = std::make_shared<T>(); std::weak_ptr<T> w = t; *w.lock()->shared_from_this()->p = 4; }
}
CASE(optional_makes) {
struct T { int *p; T(int *q) : p(q) {} ~T() { p[1] = 4; } };
void run() { std::optional<T> o; o.emplace(cell); *o->p = 4; }
}
CASE(optional_converts) {
struct T { int *p; T(int &r) : p(&r) {} };
void run() { std::optional<T> o(cell[0]); *o->p = 4; }
}
CASE(pair_converts) {
struct T { int *p; T(int &r) : p(&r) {} };
void run() { std::pair<T, int> p(cell[0], 1); *p.first.p = 4; }
}
CASE(pair_of_wrapper) {
void run() { std::pair<std::reference_wrapper<int>, int> p(cell[0], 1); p.first.get() = 4; }
}
CASE(pair_default) {
struct T { int *p = cell; };
struct A { std::pair<int, T> p; std::array<T, 2> a; std::tuple<T> t; };
void run() { A a; *a.p.second.p = 4; }
}
CASE(pair_copy_reads) {
struct A { std::pair<int, std::vector<int>> p{1, std::vector<int>(2)}; };
void set(A &a) { a.p.second[0] = 4; }
void copy(A &a) { A b = a; }
void run() { A a; set(a); copy(a); }
}
CASE(tuple_tied) {
void run() { int *p; std::tie(p, cell[1]) = std::make_tuple(+cell, 4); *p = 4; }
}
CASE(tuple_of_reference) {
void run() { std::get<0>(std::make_tuple(std::ref(cell[0]))) = 4; }
}
CASE(tuple_binding) {
std::tuple<int, int *> make() { return {4, cell}; }
void run() { auto [n, p] = make(); *p = n; }
}
CASE(array_filled) {
void run() { std::array<int *, 2> a, b; a.fill(cell); a.swap(b); *b[1] = 4; }
}
CASE(variant_and_any) {
struct T { int *p; ~T() { p[1] = 4; } };
void run() { std::variant<int, int *> v = +cell; *std::get<1>(v) = 4; std::any a = T{cell}; }
}
CASE(atomic_pointer) {
void run() { std::atomic<int *> a; a = cell; int *p = a; *p = 4; }
}
CASE(atomic_number) {
static std::atomic<int> count;
int get() { return count; }
void add() { count += 2; }
void run() { add(); get(); }
}
CASE(least_and_clamped) {
void run() { const_cast<int &>(std::min(cell[0], cell[1])) = 4; *std::max({cell + 2, cell + 3}) = 4; }
}
CASE(least_of_list_reads) {
void set(std::string &s) { s[0] = 'b'; }
void pick(const std::string &a, const std::string &b) { std::min(a, b); }
void run() { std::string a(40, 'a'), b = a; set(a); pick(a, b); }
}
CASE(search_changes_items) {
void run() { std::find_if(cell, cell + 4, [](int &x) { return ++x > 9; }); }
}
CASE(search_gives_place) {
void run() { *std::max_element(cell, cell + 4) = 4; *std::minmax_element(cell, cell + 4).first = 4; }
}
CASE(each_gives_function_back) {
struct F { int *p; void operator()(int &x) { p = &x; } };
void run() { *std::for_each(cell, cell + 1, F()).p = 4; }
}
CASE(transformed_to_pointers) {
void run() { std::vector<int *> v; std::transform(cell, cell + 2, std::back_inserter(v), [](int &x) { return &x; }); *v[0] = 4; }
}
CASE(copied_with_conversion) {
struct T { int *p; T(int &r) : p(&r) {} ~T() { cell[3]++; } };
void add(std::vector<T> &v) { std::copy(cell, cell + 2, std::back_inserter(v)); }
void run() { std::vector<T> v; add(v); *v[0].p = 4; }
}
CASE(copied_into_set) {
void run() { std::set<int *> s; int *all[] = {cell}; std::copy(all, all + 1, std::inserter(s, s.end())); **s.begin() = 4; }
}
CASE(generated) {
void run() { int *all[2]; std::generate_n(all, 2, [] { return +cell; }); *all[1] = 4; }
}
CASE(accumulated) {
void run() { *std::accumulate(cell + 3, cell + 4, +cell) = 4; }
}
CASE(advanced) {
void run() { int *p = cell; std::advance(p, 1); *std::next(p) = 4; }
}
CASE(sorted_with_own_swap) {
struct T { int n; };
void swap(T &, T &) { cell[0]++; }
void run() { T all[2] = {}; std::reverse(all, all + 2); std::swap(all, all); }
}
CASE(swapped_members) {
struct T { T() {} T(T &&) { cell[0]++; } T &operator=(T &&) { cell[1]++; return *this; } ~T() { cell[2]++; } };
void both(std::pair<T, int> &a, std::pair<T, int> &b) { std::swap(a, b); }
void many(T (&a)[2], T (&b)[2]) { std::swap(a, b); }
void run() { std::pair<T, int> a, b; both(a, b); T c[2], d[2]; many(c, d); }
}
CASE(exchanged_owner) {
struct T { ~T() { cell[0]++; } };
void run() { auto o = std::make_unique<T>(); std::exchange(o, nullptr); }
}
CASE(own_engine) {
struct E { using result_type = unsigned; static constexpr unsigned min() { return 0; } static constexpr unsigned max() { return ~0u; } unsigned operator()() { return cell[0]++ * 2654435761u; } };
void run() { E e; std::uniform_int_distribution<int>(0, 9)(e); }
}
CASE(weights_are_read) {
void run() { std::discrete_distribution<int> d(cell, cell + 4); }
}
CASE(ordinary_functor) {
struct T { int *p; T operator+(const T &) const { return {cell}; } };
void run() { *std::plus<T>()(T(), T()).p = 4; }
}
CASE(functor_gives_pointer) {
void run() { *std::plus<>()(+cell, 1) = 4; }
}
CASE(functor_gives_number) {
void run() { *(int *)std::plus<long>()((long)cell, 4) = 4; }
}
CASE(stream_operator) {
struct T {};
std::ostream &operator<<(std::ostream &out, const T &) { cell[0]++; return out; }
std::ostream &mark(std::ostream &out) { cell[1]++; return out; }
void run() { std::ostringstream out; out << T() << mark; std::ostringstream() << T(); }
}
CASE(text_is_captured) {
void set(std::string &s) { s[0] = 'b'; }
void run() { std::string s(40, 'a'); set(s); auto f = [s] { return s[0]; }; f(); }
}
CASE(own_lock) {
struct M { void lock() { cell[0]++; } void unlock() { cell[1]++; } };
void run() { M m; std::lock_guard<M> guard(m); }
}
CASE(own_allocator) {
template <class T> struct A : std::allocator<T> { template <class U> struct rebind { using other = A<U>; }; T *allocate(size_t) { return (T *)cell; } void deallocate(T *, size_t) { cell[3]++; } };
void run() { std::vector<int, A<int>> v(2); }
}
CASE(on_thread) {
void work(int *p) { *p = 4; }
void run() { std::thread(work, cell).join(); }
}
CASE(c_sort) {
int order(const void *a, const void *b) { return *(int *)a - *(int *)b; }
void run() { int key = 2; qsort(cell, 4, sizeof *cell, order); *(int *)bsearch(&key, cell, 4, sizeof *cell, order) = 4; }
}
CASE(c_search_gives_place) {
void run() { *(char *)memchr(cell, 3, 16) = 4; char *end; strtol((char *)(cell + 3), &end, 10); *end = 1; }
}
CASE(c_tokens) {
void next() { *strtok(nullptr, "\3") = 1; }
void run() { cell[0] = 0x010301; strtok((char *)cell, "\3"); next(); }
}
CASE(c_grown) {
void run() { int **all = (int **)malloc(8); *all = cell; all = (int **)realloc(all, 4096); **all = 4; free(all); }
}
CASE(c_at_exit) {
void end() { cell[0] = 4; }
void run() { atexit(end); }
}
CASE(lambda_as_base) {
template <class F> struct Guard : F { Guard(F f) : F(f) {} ~Guard() { (*this)(); } };
void run() { int *p = cell; Guard g([p] { *p = 4; }); }
}
CASE(virtual_functor) {
struct B { virtual void operator()(int &) {} };
struct D : B { void operator()(int &x) { x = 4; } };
void use(B &b) { std::function<void(int &)> f = std::ref(b); f(cell[0]); }
void run() { D d; use(d); }
}
CASE(virtual_comparison) {
struct B { virtual bool operator==(const B &) const { return true; } };
struct D : B { bool operator==(const B &) const { return cell[0]++; } };
void use(B *b) { std::count(b, b + 1, *b); }
void run() { D d; use(&d); }
}
CASE(least_with_order) {
struct T { bool operator<(const T &) const { return cell[0]++; } };
void pair(std::pair<T, int> &p) { (void)(p < p); }
void tuple(std::tuple<T> &t) { (void)(t < t); }
void list() { std::min({T(), T()}); }
void run() { std::pair<T, int> p; std::tuple<T> t; pair(p); tuple(t); list(); }
}
CASE(tuple_converts) {
struct T { int *p; T(int &r) : p(&r) {} };
void run() { std::tuple<T, int> t(cell[0], 1); *std::get<0>(t).p = 4; }
}
CASE(tuple_of_view) {
void run() { std::optional<std::reference_wrapper<int>> o(cell[0]); o->get() = 4; }
}
CASE(pair_of_containers) {
void run() { std::pair<int, std::vector<int *>> p(1, {cell}); auto q = p; *q.second[0] = 4; }
}
CASE(map_of_containers) {
void run() { std::map<int, std::vector<int *>> m; m[1].push_back(cell); for (auto &item : m) *item.second[0] = 4; }
}
CASE(map_of_text) {
void run() { std::map<std::string, int *> m{{"a", cell}}; *m.find("a")->second = 4; }
}
CASE(map_assigned_at_key) {
void run() { std::unordered_map<std::string, int *> m; m.insert_or_assign("a", cell); *m.at("a") = 4; }
}
CASE(map_key_is_pointer) {
void run() { std::map<int *, int> m; m[cell] = 1; *m.begin()->first = 4; }
}
CASE(map_emplaces_value) {
struct T { int *p; T(int *q) : p(q) {} };
void run() { std::map<int, T> m; m.emplace(1, cell); *m.begin()->second.p = 4; }
}
CASE(set_range) {
void run() { std::set<int *> s; s.insert(cell); **s.equal_range(cell).first = 4; }
}
CASE(vector_of_aggregates) {
struct T { int n; int *p; };
void run() { std::vector<T> v; v.push_back({1, cell}); v.insert(v.end(), {{2, nullptr}}); *v[0].p = 4; }
}
CASE(vector_of_pairs) {
void run() { std::vector<std::pair<int, int *>> v; v.emplace_back(1, cell); *v[0].second = 4; }
}
CASE(vector_of_arrays) {
void run() { std::vector<std::array<int *, 1>> v{{{cell}}}; *v[0][0] = 4; }
}
CASE(vector_assigned_list) {
void run() { std::vector<int *> v; v = {cell}; *v[0] = 4; }
}
CASE(vector_of_void_from_range) {
void run() { int *all[] = {cell}; std::vector<void *> v(all, all + 1); *(int *)v[0] = 4; }
}
CASE(vector_of_pointers_to_pointers) {
void run() { int *p = cell; std::vector<int **> v; v.push_back(&p); **v[0] = 4; }
}
CASE(vector_of_rows) {
void run() { int *rows[1][1] = {{cell}}; std::vector<int **> v(rows, rows + 1); **v[0] = 4; }
}
CASE(vector_of_numbers_as_addresses) {
void run() { std::vector<long> v(1, (long)cell); *(int *)v.at(0) = 4; }
}
CASE(vector_of_bytes) {
void run() { int *p = cell, *q; std::vector<char> v((char *)&p, (char *)(&p + 1)); memcpy(&q, v.data(), 8); *q = 4; }
}
CASE(vector_swapped) {
void run() { std::vector<int *> a{cell}, b; b.swap(a); std::vector<int *> c; std::swap(b, c); *c[0] = 4; }
}
CASE(vector_items_hold_storage) {
struct T { std::vector<int> v = std::vector<int>(2); };
void set(T &t) { t.v[0] = 4; }
void add(std::vector<T> &all, const T &t) { all.push_back(t); }
void fill(T *to, const T &t) { std::fill_n(to, 1, t); }
int get(const T &t) { return t.v[0]; }
void run() { T t, u; std::vector<T> all; set(t); add(all, t); fill(&u, t); get(u); get(all[0]); }
}
CASE(vector_of_owners) {
struct T { int *p = cell; ~T() { p[1] = 4; } };
void drop(std::vector<std::shared_ptr<T>> &v) { v.erase(std::remove(v.begin(), v.end(), v[0]), v.end()); }
void run() { std::vector<std::shared_ptr<T>> v; v.push_back(std::make_shared<T>()); *v[0]->p = 4; drop(v); }
}
CASE(vector_emplaces_owner) {
void drop(std::vector<std::shared_ptr<int>> &v) { v.clear(); }
void run() { std::vector<std::shared_ptr<int>> v; v.emplace_back(cell, [](int *p) { p[1] = 4; }); *v[0] = 4; drop(v); }
}
CASE(vector_emplaces_pointer) {
struct T { int *p = cell; };
void run() { std::vector<std::unique_ptr<T>> v; v.emplace_back(new T); *v[0]->p = 4; }
}
CASE(stack_of_container) {
void run() { std::deque<int *> d{cell}; std::stack<int *> s(d); *s.top() = 4; }
}
CASE(owner_is_released) {
void run() { std::unique_ptr<int> o(cell); *o.release() = 4; }
}
CASE(owner_is_reset_with_deleter) {
void run() { std::shared_ptr<int> s; s.reset(cell, [](int *p) { *p = 4; }); }
}
CASE(owner_deleter_is_changed) {
struct D { int *p = nullptr; void operator()(int *) { *p = 4; } };
void run() { int x; std::unique_ptr<int, D> o(&x, D{cell}); }
}
CASE(owner_of_owner) {
void run() { auto o = std::make_shared<std::unique_ptr<int *>>(new int *(cell)); ***o = 4; }
}
CASE(owner_made_from_aggregate) {
struct T { int *p; };
void run() { auto o = std::make_unique<T>(T{cell}); *o->p = 4; }
}
CASE(owner_made_with_reference) {
struct T { int &r; T(int &s) : r(s) {} };
void run() { std::make_shared<T>(std::ref(cell[0]))->r = 4; }
}
CASE(owner_made_with_conversion) {
struct V { int *p; V(int *q) : p(q) {} ~V() { cell[1]++; } };
struct T { int *p; T(const V &v) : p(v.p) {} };
void run() { *std::make_unique<T>(cell)->p = 4; }
}
CASE(owner_made_with_function) {
struct T { T(std::function<void()> f) { f(); } };
void run() { std::make_unique<T>([] { cell[0] = 4; }); }
}
CASE(owner_made_with_owner) {
struct B { int *p = cell; virtual ~B() { p[1] = 4; } };
struct D : B {};
struct T { T(std::unique_ptr<B> b) { *b->p = 4; } };
void run() { std::make_shared<T>(std::make_unique<D>()); }
}
CASE(function_as_argument) {
void each(const std::function<void(int &)> &f) { f(cell[0]); }
void run() { each([](auto &x) { x = 4; }); }
}
CASE(function_swapped) {
void run() { std::function<void()> f = [] { cell[0] = 4; }, g; std::swap(f, g); g(); }
}
CASE(function_gives_object) {
struct T { int *p; };
void run() { std::function<T()> f = [] { return T{cell}; }; *f().p = 4; }
}
CASE(function_gives_pointer_from_reference) {
static int *p = cell;
void run() { std::function<int *()> f = []() -> int *& { return p; }; *f() = 4; }
}
CASE(algorithm_with_pointer_to_function) {
int *place(int &x) { return &x; }
void run() { int *all[1]; std::transform(cell, cell + 1, all, place); *all[0] = 4; }
}
CASE(algorithm_passes_by_value) {
struct T { T() {} T(const T &) { cell[0]++; } ~T() { cell[1]++; } };
void take(T) {}
void use(T *t) { std::for_each(t, t + 1, take); }
void run() { T t; use(&t); }
}
CASE(algorithm_converts_for_function) {
struct T { int *p; T(int &r) : p(&r) {} };
void take(T t) { *t.p = 4; }
void run() { std::for_each(cell, cell + 1, take); }
}
CASE(algorithm_on_nested) {
void run() { std::vector<std::vector<int *>> v(1, std::vector<int *>(1, cell)), w(1); std::copy(v.begin(), v.end(), w.begin()); *w[0][0] = 4; }
}
CASE(algorithm_moves) {
void run() { int *a[] = {cell}, *b[1]; std::move(a, a + 1, b); std::copy(std::make_move_iterator(b), std::make_move_iterator(b + 1), a); *b[0] = 4; }
}
CASE(algorithm_backwards) {
void run() { std::fill(std::reverse_iterator<int *>(cell + 2), std::reverse_iterator<int *>(cell), 4); }
}
CASE(algorithm_sums_objects) {
struct T { int *p; ~T() { cell[1]++; } T operator+(int &r) const { return {&r}; } };
void run() { *std::accumulate(cell, cell + 1, T{}).p = 4; }
}
CASE(own_begin) {
struct R { int *begin() { return cell; } int *data() { return cell; } size_t size() const { return cell[3]++; } };
void run() { R r; *std::begin(r) = 4; std::size(r); }
}
CASE(own_iterator_distance) {
struct I { using iterator_category = std::input_iterator_tag; using value_type = int; using difference_type = long; using pointer = int *; using reference = int &; int *p; int &operator*() { return *p; } I &operator++() { cell[3]++; p++; return *this; } I &operator--() { return *this; } bool operator!=(I o) { return p != o.p; } };
void count() { std::distance(I{cell}, I{cell + 1}); }
void run() { count(); std::vector<int> v(I{cell}, I{cell + 2}); }
}
CASE(optional_or_else) {
void run() { std::optional<int *> o; *o.value_or(cell) = 4; }
}
CASE(array_as_range) {
void run() { std::array<int *, 1> a = {cell}; for (int *p : a) *p = 4; }
}
CASE(view_of_bytes) {
void run() { std::string_view v((char *)cell, 8); *const_cast<char *>(v.substr(1).data()) = 4; }
}
CASE(complex_parts) {
void run() { reinterpret_cast<std::complex<int> *>(cell)->real(4); }
}
CASE(called_once) {
void run() { static std::once_flag flag; std::call_once(flag, [] { cell[0] = 4; }); }
}
CASE(bound_and_called_later) {
void work(int *p) { *p = 4; }
void call(std::function<void()> &f) { f(); }
void run() { std::function<void()> f = std::bind(work, cell); call(f); }
}
CASE(closure_with_owner_dies_later) {
struct T { ~T() { cell[0]++; } };
void drop(std::function<void()> &f) { f = nullptr; }
std::function<void()> make() { return [t = std::make_shared<T>()] {}; }
void run() { auto f = make(); drop(f); }
}
CASE(any_dies_later) {
struct T { ~T() { cell[0]++; } };
void drop(std::any &a) { a.reset(); }
void run() { std::any a = std::make_shared<T>(); drop(a); }
}
CASE(variant_dies_later) {
struct T { int *p = nullptr; ~T() { if (p) *p = 4; } };
void drop(std::variant<int, T> &v) { v = 1; }
void run() { std::variant<int, T> v(std::in_place_index<1>); std::get<1>(v).p = cell; drop(v); }
}
CASE(map_of_owners_is_cleared) {
struct M { ~M() { cell[0]++; } };
struct T { M m; };
void drop(std::map<int, std::unique_ptr<T>> &m) { m.clear(); }
void run() { std::map<int, std::unique_ptr<T>> m; m[1].reset(new T); drop(m); }
}
CASE(deleter_kept_in_member) {
struct T { std::shared_ptr<int> s{cell, poke}; };
void drop(T *t) { delete t; }
void run() { drop(new T); }
}
