# Run with -P. Writes the JavaScript MODULES to OUTPUT as one, since a module inside a page cannot import another.
# So a name at the top level of a module must be unique among all of them.
set(script "")
foreach(module ${MODULES})
    file(READ ${module} text)
    string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
    string(REPLACE "\nexport " "\n" text "${text}")
    string(APPEND script "${text}\n")
endforeach()
file(WRITE ${OUTPUT} "${script}")
