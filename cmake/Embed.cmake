# Run with -P. Writes the bytes of INPUT to OUTPUT as a C array named SYMBOL.
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
file(WRITE ${OUTPUT} "_Alignas(16) const char ${SYMBOL}[] = {${bytes}0};\n")
