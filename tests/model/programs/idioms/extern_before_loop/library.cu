// Built without debug info, as a library is, so that cuadvise does not find this source.
void parse_arguments(int, char **) {}
