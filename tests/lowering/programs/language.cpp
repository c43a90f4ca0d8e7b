// What the language does unasked.
#include "cases.h"
#include <cstdarg>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <new>
#include <typeinfo>

CASE(temporary_in_condition) {
struct T { ~T() { poke(cell); } explicit operator bool() const { return cell[1]; } };
void run() { if (T()) return; }
}
CASE(temporary_in_list) {
struct T { int x; ~T() { poke(cell); } };
void run() { T{1}; }
}
CASE(temporary_from_cast) {
struct T { T(int) {} ~T() { poke(cell); } };
void run() { (void)static_cast<T>(1); }
}
CASE(discarded_choice) {
struct T { ~T() { poke(cell); } };
T make() { return {}; }
void run() { cell[0] ? make() : make(); }
}
CASE(discarded_after_comma) {
struct T { ~T() { poke(cell); } };
T make() { return {}; }
void run() { cell[1]++, make(); }
}
CASE(member_of_temporary) {
struct T { int x; ~T() { poke(cell); } };
T make() { return {}; }
void run() { const int &x = make().x; (void)x; }
}
CASE(default_argument_temporary) {
struct T { T() { poke(cell); } ~T() { poke(cell + 1); } };
void take(const T & = T()) {}
void run() { take(); }
}
CASE(default_argument_braces) {
struct T { T() { poke(cell); } ~T() { poke(cell + 1); } };
void take(T = {}) {}
void run() { take(); }
}
CASE(default_argument_of_template) {
int *where() { return cell; }
template <class T> void take(T *p = where()) { *p = 4; }
void run() { take<int>(); }
}
CASE(default_argument_declared_earlier) {
int *where() { return cell; }
void take(int *p = where());
void take(int *p) { *p = 4; }
void run() { take(); }
}
CASE(default_argument_of_base) {
int *where() { return cell; }
struct B { B(int *p = where()) { *p = 4; } };
struct D : B { D() {} };
void run() { D d; }
}
CASE(array_filler) {
struct T { T() { poke(cell); } T(int) {} };
void run() { T many[3] = {T(1)}; }
}
CASE(member_filler) {
struct T { T() { poke(cell); } };
struct A { int x; T t; };
void run() { A a = {1}; }
}
CASE(member_initializer_in_aggregate) {
int *where() { return cell; }
struct A { int x; int *p = where(); };
void run() { A a{1}; *a.p = 4; }
}
CASE(nested_member_initializer) {
int *where() { return cell; }
struct I { int *p = where(); };
struct A { I inner[2]; };
void run() { A a{}; *a.inner[1].p = 4; }
}
CASE(new_array_with_list) {
struct T { T() { poke(cell); } T(int) {} ~T() { poke(cell + 1); } };
void run() { T *many = new T[3]{T(1)}; delete[] many; }
}
CASE(new_with_value) {
void run() { int **p = new int *(cell); **p = 4; delete p; }
}
CASE(new_array_of_pointers) {
void run() { int **p = new int *[2]{nullptr, cell}; *p[1] = 4; delete[] p; }
}
CASE(new_without_throw) {
struct T { int *p; T() : p(cell) {} };
void run() { T *t = new (std::nothrow) T; *t->p = 4; delete t; }
}
CASE(placement_of_number) {
void run() { new (cell + 1) int(7); }
}
CASE(placement_of_array) {
struct T { int *p = cell; };
static T *room[4];
void run() { T *t = new (room) T[2]; *t[1].p = 4; }
}
CASE(explicit_destructor) {
struct T { ~T() { poke(cell); } };
template <class U> void end(U *u) { u->~U(); }
void run() { alignas(T) char room[sizeof(T)]; end(new (room) T); }
}
CASE(union_member) {
union U { int *p; long n; };
void run() { U u; u.n = (long)cell; *u.p = 4; }
}
CASE(anonymous_union_initializer) {
struct T { union { int *p = cell; long n; }; };
void run() { T t; *t.p = 4; }
}
CASE(anonymous_member_in_constructor) {
struct T { union { int *p; long n; }; T() : p(cell) {} };
void run() { T t; *t.p = 4; }
}
CASE(delegation) {
struct T { int *p; T(int *q) : p(q) {} T() : T(cell) {} };
void run() { *T().p = 4; }
}
CASE(inherited_constructor) {
struct B { int *p; B(int *q) : p(q) {} };
struct M { M() { poke(cell + 1); } };
struct D : B { using B::B; M m; };
void run() { D d(cell); *d.p = 4; }
}
CASE(aggregate_base) {
struct B { int *p; ~B() { *p = 4; } };
struct D : B { int x; };
void run() { D d{{cell}, 1}; }
}
CASE(conversion_in_switch) {
struct T { operator int() const { return cell[0]++; } };
void run() { switch (T t; t) { default: break; } }
}
CASE(conversion_to_function) {
void work(int *p) { *p = 4; }
struct T { using F = void (*)(int *); operator F() const { cell[1]++; return work; } };
void run() { T t; t(cell); }
}
CASE(conversion_to_reference) {
struct T { operator int &() const { return cell[0]; } };
void set(int &x) { x = 4; }
void run() { set(T()); }
}
CASE(conversion_in_index) {
struct T { operator int *() const { return cell; } };
void run() { T t; t[1] = 4; }
}
CASE(conversion_in_delete) {
struct V { ~V() { poke(cell); } };
struct T { V *v = new V; operator V *() const { return v; } };
void run() { T t; delete t; }
}
CASE(conversion_in_return_list) {
struct T { T(int *p) { *p = 4; } };
struct A { T t; };
A make() { return {cell}; }
void run() { make(); }
}
CASE(conversion_of_enum_list) {
struct T { operator int() const { return cell[0]++; } };
void run() { int x{T()}; int y[2] = {T(), x}; (void)y; }
}
CASE(arrow_chain) {
struct V { int *p = cell; };
struct A { V v; V *operator->() { return &v; } };
struct B { A operator->() { cell[1]++; return A(); } };
void run() { B b; *b->p = 4; }
}
CASE(overloaded_address_and_comma) {
struct T { int *operator&() { return cell; } T &operator,(int) { cell[1]++; return *this; } };
void run() { T t; *&t = 4; t, 1; }
}
CASE(literal_operator) {
int *operator""_at(unsigned long long n) { return cell + n; }
void run() { *1_at = 4; }
}
CASE(member_pointer_call) {
struct T { void set() { cell[0] = 4; } };
void run() { T t; auto m = &T::set; (t.*m)(); }
}
CASE(member_pointer_data) {
struct T { int *a, *b; };
void run() { T t{nullptr, cell}; int *T::*m = &T::b; *(t.*m) = 4; }
}
CASE(virtual_from_constructor) {
struct B { B() { go(); } virtual void go() { cell[0] = 4; } virtual ~B() { go(); } };
struct D : B { void go() override { cell[1] = 4; } };
void run() { D d; static_cast<B &>(d).go(); }
}
CASE(virtual_operator) {
struct B { virtual void operator()(int *) {} virtual B &operator+=(int) { return *this; } };
struct D : B { void operator()(int *p) override { *p = 4; } B &operator+=(int) override { cell[1]++; return *this; } };
void use(B &b) { b(cell); b += 1; }
void run() { D d; use(d); }
}
CASE(virtual_conversion) {
struct B { virtual operator int *() { return nullptr; } };
struct D : B { operator int *() override { return cell; } };
void use(B &b) { int *p = b; *p = 4; }
void run() { D d; use(d); }
}
CASE(virtual_assignment) {
struct B { virtual B &operator=(const B &) { return *this; } };
struct D : B { B &operator=(const B &) override { cell[0]++; return *this; } };
void use(B &b) { b = B(); }
void run() { D d; use(d); }
}
CASE(virtual_in_local_class) {
struct B { virtual void go() = 0; };
void use(B &b) { b.go(); }
void run() { struct D : B { void go() { cell[0] = 4; } } d; use(d); }
}
CASE(virtual_in_template) {
struct B { virtual void go() {} virtual ~B() {} };
template <class T> struct D : B { T *p = cell; void go() { *p = 4; } ~D() { p[1] = 4; } };
void run() { B *b = new D<int>; b->go(); delete b; }
}
CASE(virtual_range) {
struct B { virtual int *begin() { return nullptr; } virtual int *end() { return nullptr; } };
struct D : B { int *begin() override { return cell; } int *end() override { cell[3]++; return cell + 2; } };
void use(B &b) { for (int &x : b) x++; }
void run() { D d; use(d); }
}
CASE(curious_base) {
template <class D> struct B { void go() { static_cast<D *>(this)->work(); } ~B() { poke(cell + 1); } };
struct D : B<D> { int *p = cell; void work() { *p = 4; } };
void run() { D().go(); }
}
CASE(second_base) {
struct A { int *a = nullptr; };
struct B { int *b = cell; };
struct D : A, B {};
void run() { D d; B &b = d; *b.b = 4; }
}
CASE(sliced_copy) {
struct B { int *p; B() = default; B(const B &o) : p(o.p) { cell[1]++; } };
struct D : B { D() { p = cell; } };
void take(B b) { *b.p = 4; }
void run() { take(D()); }
}
CASE(copy_of_member_array) {
struct T { T() {} T(const T &) { cell[0]++; } T &operator=(const T &) { cell[1]++; return *this; } };
struct A { T many[2]; };
void run() { A a; A b = a; a = b; }
}
CASE(copy_by_template) {
struct T { T() {}
template <class U> T(U &) { cell[0]++; } };
struct A { mutable T t; };
void run() { A a; A b = a; }
}
CASE(assignment_by_value) {
struct T { T() {} T(const T &) { cell[0]++; } T &operator=(T) { return *this; } ~T() { cell[1]++; } };
struct A { T t; };
void copy(A &a, A &b) { a = b; }
void run() { A a, b; copy(a, b); }
}
CASE(assignment_by_template) {
struct T { template <class U> T &operator=(U &&) { cell[0]++; return *this; } };
struct A { mutable T t; };
void run() { A a, b; a = b; }
}
CASE(caught_by_value) {
struct E { int *p; E(int *q) : p(q) {} E(const E &o) : p(o.p) { cell[1]++; } ~E() { cell[2]++; } };
void fail() { throw E(cell); }
void run() { try { fail(); } catch (E e) { *e.p = 4; } }
}
CASE(thrown_pointer) {
void run() { try { throw +cell; } catch (int *p) { *p = 4; } }
}
CASE(function_try_block) {
struct T { int x; T() try : x(cell[0] ? throw 1 : 0) {} catch (...) { cell[1] = 4; } };
void run() try { T t; } catch (int) { poke(cell); }
}
CASE(static_local) {
struct T { T() { poke(cell); } ~T() { poke(cell + 1); } };
void run() { static T t; }
}
CASE(static_reference_to_temporary) {
struct T { ~T() { cell[0]++; } };
void run() { static const T &t = T(); (void)t; }
}
CASE(static_member_of_template) {
int *where() { return cell; }
template <class T> struct S { static inline T *p = cell; };
void run() { *S<int>::p = 4; }
}
CASE(static_member_defined_outside) {
template <class T> struct S { static T *p; };
template <class T> T *S<T>::p = cell;
void run() { *S<int>::p = 4; }
}
CASE(static_member_through_object) {
struct S { static constexpr int *p = cell; };
S get() { cell[1]++; return {}; }
void run() { *get().p = 4; }
}
CASE(pointer_as_template_argument) {
template <int *P> void set() { *P = 4; }
void run() { set<cell>(); }
}
CASE(reference_as_template_argument) {
static int one;
template <int &R> int get() { return R; }
void put() { one = 4; }
void run() { put(); cell[0] = get<one>(); }
}
CASE(function_as_template_argument) {
void work() { cell[0] = 4; }
template <void (*F)()> void call() { F(); }
void run() { call<work>(); }
}
CASE(fold) {
template <class... T> void all(T... p) { ((*p = 4), ...); }
void run() { all(cell, cell + 1); }
}
CASE(if_constexpr) {
template <class T> void set(T p) { if constexpr (sizeof(T) == 1) return; else *p = 4; }
template <class T> void put(T p) { if constexpr (sizeof(T) == 8) p[1] = 4; else return; }
void run() { set(+cell); put(+cell); }
}
CASE(lambda_default_argument) {
int *where() { return cell; }
void run() { [](int *p = where()) { *p = 4; }(); }
}
CASE(lambda_init_capture) {
struct T { int *p = cell; ~T() { cell[1]++; } };
void run() { auto f = [t = T(), &r = cell[2]] { *t.p = 4; r = 4; }; f(); }
}
CASE(lambda_capture_pack) {
template <class... T> void all(T... p) { [p...] { ((*p = 4), ...); }(); }
void run() { all(cell, cell + 1); }
}
CASE(lambda_returned) {
auto make(int *p) { return [p](int n) mutable { *p++ = n; }; }
void run() { auto f = make(cell); f(4); f(5); }
}
CASE(lambda_generic_recursion) {
void run() { auto f = [](auto &self, int *p, int n) -> void { *p = 4; if (n) self(self, p + 1, n - 1); }; f(f, cell, 1); }
}
CASE(lambda_as_pointer) {
void run() { void (*f)(int *) = [](auto *p) { *p = 4; }; f(cell); }
}
CASE(lambda_in_member_initializer) {
struct T { int *p = cell; int x = [this] { return *p = 4; }(); };
void run() { T t; }
}
CASE(scope_exit) {
template <class F> struct Guard { F f; ~Guard() { f(); } };
template <class F> Guard<F> guard(F f) { return {f}; }
void run() { auto g = guard([&] { cell[0] = 4; }); }
}
CASE(binding_of_struct) {
struct T { int x; int *p; int &r; };
void run() { auto [x, p, r] = T{1, cell, cell[1]}; *p = x; r = 4; }
}
CASE(binding_of_array) {
void run() { auto &[a, b, c, d] = cell; b = a + c + d; }
}
CASE(binding_destroys) {
struct T { int x; ~T() { cell[0] = x; } };
void run() { auto [x] = T{1}; x = 4; }
}
CASE(binding_in_loop) {
struct T { int *p; int n; };
void run() { T all[] = {{cell, 4}}; for (auto [p, n] : all) *p = n; }
}
CASE(range_with_free_functions) {
struct R {};
int *begin(R) { return cell; }
int *end(R) { cell[3]++; return cell + 2; }
void run() { for (int &x : R()) x = 4; }
}
CASE(range_iterator_is_destroyed) {
struct I { int *p; ~I() { cell[3]++; } int &operator*() { return *p; } void operator++() { p++; } };
struct S { ~S() { cell[2]++; } };
bool operator!=(const I &i, const S &) { return i.p != cell + 2; }
struct R { I begin() { return {cell}; } S end() { return {}; } };
void run() { for (int &x : R()) x = 4; }
}
CASE(range_test_converts) {
struct I { int *p; operator int *() { cell[3]++; return p; } I &operator++() { p++; return *this; } };
struct R { I begin() { return {cell}; } I end() { return {cell + 2}; } };
void run() { for (int &x : R()) x = 4; }
}
CASE(range_test_gives_object) {
struct B { bool b; operator bool() { cell[3]++; return b; } };
struct I { int *p; int &operator*() { return *p; } void operator++() { p++; } B operator!=(I o) { return {p != o.p}; } };
struct R { I begin() { return {cell}; } I end() { return {cell + 2}; } };
void run() { for (int &x : R()) x = 4; }
}
CASE(range_of_list) {
void run() { for (int *p : {cell, cell + 1}) *p = 4; }
}
CASE(list_items_are_destroyed) {
struct T { T(int) {} ~T() { cell[0]++; } };
void take(std::initializer_list<T>) {}
void run() { take({T(1), T(2)}); }
}
CASE(variable_arguments) {
void take(int n, ...) { va_list a, b; va_start(a, n); va_copy(b, a); *va_arg(b, int *) = 4; va_end(b); va_end(a); }
void run() { take(1, cell); }
}
CASE(statement_expression) {
struct T { ~T() { cell[1]++; } };
void run() { *({ T t; cell; }) = 4; }
}
CASE(statement_expression_object) {
struct T { int *p = cell; ~T() { cell[1]++; } };
void run() { *({ T(); }).p = 4; }
}
CASE(pointer_through_arithmetic) {
void run() { uintptr_t n = (uintptr_t)cell; n = ~(~n - 4); *(int *)(n & ~3ul) = 4; }
}
CASE(pointer_through_bit_cast) {
struct W { long n; };
void run() { *__builtin_bit_cast(int *, __builtin_bit_cast(W, +cell)) = 4; }
}
CASE(pointer_through_launder) {
void run() { *std::launder(+cell) = 4; }
}
CASE(container_of_member) {
struct T { int *p; int link; };
static T t;
void run() { t.p = cell; T *whole = (T *)((char *)&t.link - __builtin_offsetof(T, link)); *whole->p = 4; }
}
CASE(choice_of_places) {
void run() { int x; (cell[0] ? cell[1] : x) = 4; ++++cell[2]; (cell[3] = 1) += 2; }
}
CASE(choice_without_middle) {
void run() { int *p = nullptr; *(p ?: cell) = 4; }
}
CASE(compound_literal) {
struct T { int *p; ~T() { *p = 4; } };
void run() { (T){cell}; }
}
CASE(typeid_operand) {
struct B { virtual ~B() {} };
B &get() { static B b; cell[0]++; return b; }
void run() { (void)typeid(get()); (void)typeid(int); }
}
CASE(variable_length) {
int size() { return ++cell[0]; }
void run() { int a[size()][2]; (void)sizeof a; }
}
CASE(condition_variable) {
struct T { int n; ~T() { cell[1]++; } explicit operator bool() { return n; } };
void run() { while (T t{cell[0]}) cell[0]--; for (; T t{cell[2]};) cell[2]--; }
}
CASE(case_range) {
void run() { switch (cell[0]) { case 1 ... 5: poke(cell); [[fallthrough]]; default: poke(cell + 1); } }
}
CASE(friend_in_template) {
template <class T> struct S { T *p; friend void set(S s) { *s.p = 4; } };
void run() { set(S<int>{cell}); }
}
CASE(nested_class_of_template) {
template <class T> struct O { struct I { T *p = cell; ~I() { *p = 4; } }; I i; };
void run() { O<int> o; }
}
CASE(partial_specialization) {
template <class T> struct S {};
template <class T> struct S<T *> { ~S() { cell[0] = 4; } };
void run() { S<int *> s; }
}
CASE(specialized_member) {
template <class T> struct S { ~S() {} };
template <> S<int>::~S() { cell[0] = 4; }
void run() { S<int> s; }
}
CASE(local_class_of_template) {
template <class T> void go(T *p) { struct L { T *p; ~L() { *p = 4; } } l{p}; }
void run() { go(cell); }
}
CASE(parameter_is_destroyed) {
struct T { int *p = nullptr; ~T() { if (p) *p = 4; } };
void take(T t) { t.p = cell; }
void run() { take(T()); }
}
CASE(returned_object_is_changed_later) {
struct T { int *p = nullptr; T() {} T(const T &o) : p(o.p) {} };
static T *last;
T make() { T t; last = &t; return t; }
void run() { T t = make(); last->p = cell; *t.p = 4; }
}
CASE(reference_member_is_copied) {
struct T { int &r; };
void run() { T a{cell[0]}; T b = a; b.r = 4; }
}
CASE(function_reference) {
void work() { cell[0] = 4; }
void run() { void (&f)() = work; (*f)(); }
}
CASE(function_table) {
void work() { cell[0] = 4; }
static const struct { const char *name; void (*code)(); } table[] = {{"work", work}};
void run() { table[0].code(); }
}
CASE(list_of_arrays) {
void run() { int *all[] = {cell}; *all[0] = 4; }
}
CASE(list_of_member_arrays) {
static struct { int a[2]; } s;
int get() { return s.a[0]; }
void set(void **all) { *(int *)all[0] = 4; }
void run() { void *all[] = {s.a}; set(all); get(); }
}
CASE(list_without_inner_braces) {
struct T { int &r; int *p; };
void run() { T all[] = {cell[0], nullptr}; all[0].r = 4; }
}
CASE(list_of_rows) {
void run() { int *all[2][1] = {nullptr, cell}; *all[1][0] = 4; }
}
CASE(list_around_pointer) {
void run() { int *p{cell}; *p = 4; }
}
CASE(list_as_argument) {
void set(int *p) { *p = 4; }
int *get() { return {cell}; }
void run() { set({get()}); }
}
CASE(list_assigned) {
struct T { int *p; };
void run() { T t; t = {cell}; *t.p = 4; }
}
CASE(list_designated) {
struct T { int n; int *p; };
void run() { T t = {.p = cell}; *t.p = 4; }
}
CASE(list_of_union) {
union U { int *p; long n; };
void run() { U u = {cell}; *u.p = 4; }
}
CASE(list_of_functions) {
void work() { cell[0] = 4; }
void run() { void (*all[])() = {work}; all[0](); }
}
CASE(list_of_lambdas) {
void run() { void (*all[])() = {[] { cell[0] = 4; }}; all[0](); }
}
CASE(list_of_temporaries_for_references) {
struct T { ~T() { cell[0]++; } };
struct A { const T &t; };
void run() { A a{T()}; }
}
CASE(list_of_derived) {
struct B { B() {} B(const B &) { cell[0]++; } };
struct D : B { ~D() { cell[1]++; } };
void run() { B all[] = {D()}; }
}
CASE(list_reads_struct) {
struct T { int a[4]; };
struct A { T t; };
void run() { A a{*(T *)cell}; (void)a; }
}
CASE(list_in_member_initializer) {
struct T { int *all[1]; int &r; T() : all{cell}, r{cell[1]} {} };
void set(T &t) { t.r = 4; }
void run() { T t; *t.all[0] = 4; set(t); }
}
CASE(virtual_index_and_arrow) {
struct V { int n; };
struct B { virtual int &operator[](int) = 0; virtual V *operator->() = 0; virtual bool operator==(const B &) const = 0; };
struct D : B { int &operator[](int n) { return cell[n]; } V *operator->() { return (V *)cell; } bool operator==(const B &) const { return cell[2]++; } };
void index(B &b) { b[1] = 4; }
void arrow(B &b) { b->n = 4; }
void run() { D d; B &b = d; index(d); arrow(d); (void)(b == b); }
}
CASE(virtual_in_parentheses) {
struct B { virtual void go() {} };
struct D : B { void go() { cell[0] = 4; } };
void use(B *b) { (b->go)(); }
void run() { D d; use(&d); }
}
CASE(virtual_with_default) {
int *where() { return cell; }
struct B { virtual void go(int * = where()) {} };
struct D : B { void go(int *p) { *p = 4; } };
void use(B &b) { b.go(); }
void run() { D d; use(d); }
}
CASE(virtual_conversion_by_alias) {
using P = int *;
struct B { virtual operator P() { return nullptr; } };
struct D : B { operator int *() { return cell; } };
void use(B &b) { *b = 4; }
void run() { D d; use(d); }
}
CASE(virtual_destructor_call) {
struct B { virtual ~B() {} };
struct M { ~M() { cell[0]++; } };
struct D : B { M m; };
void end(B &b) { b.~B(); }
void run() { end(*new D); }
}
CASE(virtual_iterator) {
struct I { int *p; int &operator*() { return *p; } virtual void operator++() { p++; } bool operator!=(int *e) { return p != e; } };
struct J : I { void operator++() { cell[3]++; p++; } };
void step(I &i) { ++i; }
void run() { J j; j.p = cell; step(j); }
}
CASE(static_call_operator_object) {
struct T { int *operator()() const { return cell; } };
void run() { *T()() = 4; }
}
CASE(call_of_call) {
void work(int *p) { *p = 4; }
auto pick() { return work; }
void run() { pick()(cell); }
}
CASE(postfix_gives_object) {
struct T { int *p; T operator++(int) { return {p++}; } ~T() { cell[3]++; } };
void step(T &t) { t++; }
void run() { T t{cell}; step(t); }
}
CASE(operator_on_enum) {
enum E { A };
E &operator++(E &e) { cell[0]++; return e; }
E operator|(E, E) { cell[1]++; return A; }
void run() { E e = A; ++e; (void)(e | e); }
}
CASE(constant_with_effect) {
constexpr int twice(int *p) { return p ? ++*p : 2; }
void run() { const int n = twice(cell); (void)n; }
}
CASE(parameter_of_pointer_call) {
struct T { T() {} T(const T &) { cell[0]++; } ~T() { cell[1]++; } };
void take(T) {}
void call(void (*f)(T), T &t) { f(t); }
void run() { T t; call(take, t); }
}
CASE(result_of_reference_is_copied) {
struct T { int a[4]; };
T copy() { return *(T *)cell; }
void take(T) {}
void pass() { take(*(T *)cell); }
void run() { copy(); pass(); }
}
CASE(zeroed_object) {
struct T { int a[4]; };
void run() { *(T *)cell = T(); }
}
CASE(zeroed_in_place) {
struct T { int a[4]; };
void run() { new (cell) T(); }
}
CASE(bits_and_vectors) {
struct T { int low : 4; };
typedef int V __attribute__((vector_size(8), aligned(4)));
void bits() { ((T *)cell)->low = 1; }
void run() { bits(); (*(V *)(cell + 2))[1] = 4; }
}
CASE(thrown_object_is_copied) {
struct E { E() {} E(const E &) { cell[0]++; } ~E() { cell[1]++; } };
void fail(E &e) { throw e; }
void run() { E e; try { fail(e); } catch (...) {} }
}
CASE(array_unwinds) {
struct T { T() { if (cell[0]++ > 3) throw 1; } ~T() { cell[1]++; } };
void make() { new T[3]; }
void run() { try { make(); } catch (int) {} }
}
CASE(aggregate_unwinds) {
struct T { ~T() { cell[1]++; } };
struct A { T t; int n; };
int fail() { throw 1; }
void make() { new A{T(), fail()}; }
void run() { try { make(); } catch (int) {} }
}
CASE(global_reference) {
static int &alias = cell[1];
static int *const all[] = {cell};
void set() { *all[0] = 4; }
void run() { alias = 4; set(); }
}
CASE(global_declared_first) {
extern int *p;
void run() { *p = 4; }
int *p = cell;
}
CASE(explicit_instance) {
template <class T> struct S { void set(); ~S(); };
template <class T> void S<T>::set() { cell[0] = 4; }
template <class T> S<T>::~S() { cell[1] = 4; }
template struct S<int>;
void run() { S<int>().set(); }
}
CASE(member_of_dependent_type) {
struct T { ~T() { cell[0]++; } };
template <class U> struct S { U u; int *p = cell; };
void run() { S<T> s; s.p[1] = 4; }
}
CASE(lambda_captures_reference_by_copy) {
void run() { int &r = cell[0]; auto f = [=] { return r; }; f(); }
}
CASE(lambda_captures_array) {
void copy(int (&a)[4]) { auto f = [a] { return a[0]; }; (void)f; }
void run() { copy(cell); }
}
CASE(lambda_outlives_maker) {
struct T { int *p; auto make() { return [*this] { *p = 4; }; } };
void run() { auto f = T{cell}.make(); f(); }
}
CASE(lambda_captures_binding) {
struct T { int *p; };
void run() { auto [p] = T{cell}; [p = p] { *p = 4; }(); }
}
