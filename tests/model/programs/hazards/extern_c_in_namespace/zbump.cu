namespace legacy { extern "C" unsigned h[]; }
void bump() { legacy::h[0]++; }
