#pragma once
#pragma GCC system_header

struct Reader { unsigned *state; };
inline void rewind(Reader &reader) { reader.state[1]++; }
template <class Model> void run_once(Model &model) { model.advance(); }
