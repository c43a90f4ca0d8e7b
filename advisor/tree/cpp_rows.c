// The C++ library and Thrust.
#include "advisor/tree/library_rows.h"

#include "support/memory.h"
#include "support/text.h"

#define ACCESSORS                                                                                       \
    "operator[[]] operator[*] operator-> data c_str begin end cbegin cend rbegin rend front back size " \
    "length "                                                                                           \
    "capacity empty get base operator?bool"
#define OBJECTS_METHODS "operator* ~* swap " CONSTRUCTOR_NAME
#define SEARCHES "find* rfind compare substr starts_with ends_with"
#define COMPARISONS "operator== operator!= operator< operator> operator<= operator>="

const struct library_call standard_function_rows[] = {
    {"move forward addressof as_const get begin end cbegin cend data size next prev distance ref cref "
     "make_move_iterator static_pointer_cast dynamic_pointer_cast const_pointer_cast",
     CALL_IDENTITY},
    {"swap exchange", CALL_SWAP},
    {"make_unique make_shared", CALL_MAKE},
    {"sto[dfil] sto[lu]l stoull", CALL_PLAIN, .effects = EFFECT_THROW},
    {"sleep_for yield", CALL_PLAIN, .effects = EFFECT_SIGNAL},
    {"duration_cast setw setprecision setfill abs real imag conj norm arg polar", CALL_PLAIN},
    {"min max clamp minmax make_pair make_tuple to_string advance back_inserter inserter copy copy_n copy_if "
     "copy_backward fill fill_n generate generate_n iota transform for_each accumulate reduce inner_product "
     "partial_sum adjacent_difference count count_if find find_if all_of any_of none_of equal mismatch "
     "m??_element minmax_element sort stable_sort partial_sort nth_element is_sorted reverse rotate shuffle "
     "unique remove remove_if replace lower_bound upper_bound binary_search swap_ranges",
     CALL_ALGORITHM},
    {0},
};

const struct library_call file_system_row = {
    "", CALL_PLAIN, .effects = EFFECT_OUTPUT | EFFECT_LIBRARY_STATE | EFFECT_SIGNAL | EFFECT_THROW};

const struct library_call thrust_function_rows[] = {
    {"raw_pointer_cast device_pointer_cast get make_*_iterator", CALL_IDENTITY},
    {"swap", CALL_SWAP},
    {"min max make_tuple make_pair abs norm arg conj polar exp log log10 pow sqrt asin* acos* atan* sin* "
     "cos* tan*",
     CALL_ALGORITHM},
    {"copy* fill* generate* sequence tabulate transform* for_each* reduce* *clusive_scan* count* find* sort* "
     "stable_* is_sorted* unique* remove* replace* reverse* partition* gather* scatter* inner_product merge* "
     "set_* equal mismatch all_of any_of none_of m??_element minmax_element adjacent_difference *_bound "
     "binary_search",
     CALL_THRUST},
    {0},
};

static const struct library_call value_rows[] = {
    {"now", CALL_PLAIN, .effects = EFFECT_CLOCK},
    {"lock unlock try_lock *_lock lock_guard notify_*", CALL_PLAIN, .effects = EFFECT_SIGNAL},
    {"allocate deallocate construct destroy", CALL_UNKNOWN},
    {"*", CALL_PLAIN},
    {0},
};

static const struct library_call item_rows[] = {
    {"at value", CALL_ACCESSOR, .effects = EFFECT_THROW},
    {ACCESSORS, CALL_ACCESSOR},
    {OBJECTS_METHODS " " SEARCHES, CALL_METHOD},
    {"push* pop* top emplace* try_emplace insert* erase clear resize reserve shrink_to_fit", CALL_METHOD},
    {"assign append replace count contains *_bound equal_range fill sort reverse max_size", CALL_METHOD},
    {"has_value value_or reset load store exchange compare_exchange_* fetch_*", CALL_METHOD},
    {0},
};

static const struct library_call pointer_rows[] = {
    {"at", CALL_ACCESSOR, .effects = EFFECT_THROW},
    {"operator()", CALL_UNKNOWN},
    {"use_count", CALL_PLAIN, .effects = EFFECT_LIBRARY_STATE},
    {ACCESSORS " operator+ operator- operator?*[&]", CALL_ACCESSOR},
    {OBJECTS_METHODS " " SEARCHES " reset release subspan first last remove_prefix remove_suffix size_bytes",
     CALL_METHOD},
    {0},
};

static const struct library_call callable_rows[] = {
    {CONSTRUCTOR_NAME " operator= operator() operator?bool " COMPARISONS, CALL_METHOD},
    {0},
};

static const struct library_call stream_rows[] = {
    {"operator<< write put flush close endl", CALL_PLAIN,
     .effects = EFFECT_OUTPUT | EFFECT_SIGNAL | EFFECT_THROW},
    {"open " CONSTRUCTOR_NAME, CALL_PLAIN,
     .effects = EFFECT_OUTPUT | EFFECT_LIBRARY_STATE | EFFECT_SIGNAL | EFFECT_THROW},
    {"operator>> read get getline peek ignore seek[gp] tell[gp]", CALL_PLAIN,
     .effects = EFFECT_LIBRARY_STATE | EFFECT_SIGNAL | EFFECT_THROW},
    {"str good bad fail eof is_open clear gcount operator! operator?bool precision width fill setf unsetf "
     "flags sync_with_stdio",
     CALL_PLAIN},
    {0},
};

const struct library_call *method_rows(enum class_model model)
{
    static const struct library_call *const rows[CLASS_UNKNOWN + 1] = {
        [CLASS_VALUE] = value_rows,     [CLASS_INLINE] = item_rows,   [CLASS_CONTAINER] = item_rows,
        [CLASS_POINTER] = pointer_rows, [CLASS_OWNER] = pointer_rows, [CLASS_CALLABLE] = callable_rows,
        [CLASS_STREAM] = stream_rows,
    };
    return rows[model];
}

static const struct {
    const char *names;
    enum class_model model;
} classes[] = {
    {"std::vector std::basic_string std::deque std::list std::map std::set std::multimap std::multiset "
     "std::unordered_map std::unordered_set std::queue std::stack std::priority_queue thrust::device_vector "
     "thrust::host_vector thrust::vector_base",
     CLASS_CONTAINER},
    {"std::unique_ptr std::shared_ptr std::__shared_ptr std::__shared_ptr_access", CLASS_OWNER},
    {"std::*stream*_iterator", CLASS_UNKNOWN},
    {"__gnu_cxx::__normal_iterator std::*_iterator std::_Node_iterator_base std::_Bit_iterator_base "
     "std::_Bit_reference std::span std::basic_string_view std::initializer_list std::reference_wrapper "
     "thrust::*_iterator thrust::iterator_facade thrust::iterator_adaptor thrust::device_ptr thrust::pointer "
     "thrust::device_reference thrust::reference",
     CLASS_POINTER},
    {"std::array std::pair std::tuple std::optional std::atomic std::__atomic_base cuda::tuple cuda::pair "
     "thrust::tuple thrust::pair",
     CLASS_INLINE},
    {"std::function", CLASS_CALLABLE},
    {"std::basic_*stream std::basic_ios std::ios_base", CLASS_STREAM},
    {"std::duration std::time_point std::*_clock std::ratio std::complex std::numeric_limits std::*_engine "
     "std::*_distribution std::exception std::*_error std::bad_* std::out_of_range std::invalid_argument "
     "std::allocator std::char_traits std::default_delete std::hash std::_Set* std::nothrow_t std::nullopt_t "
     "std::mutex std::recursive_mutex std::lock_guard std::unique_lock std::scoped_lock std::bitset "
     "std::path std::type_info std::error_code thrust::system_error thrust::use_default *::__identity "
     "*::identity *::less_equal *::greater_equal *::not_equal_to *::divides *::modulus *::logical_* *::less "
     "*::greater *::plus *::minus *::multiplies *::equal_to *::negate *::maximum *::minimum "
     "thrust::complex thrust::device_allocator thrust::par_t dim3 __half* __nv_bfloat* __cuda_builtin_* "
     "cooperative_groups::* nvcuda::*",
     CLASS_VALUE},
};

enum class_model library_class_model(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (matches_any(name, classes[i].names))
            return classes[i].model;
    }
    return CLASS_UNKNOWN;
}
