#include "report/sarif/sarif_locations.h"

#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "report/common/json_values.h"

static bool has_line(const struct frame *frame)
{
    return frame && frame->file != 0 && frame->line > 0;
}

// Columns and text are known only for the file that was recorded.
static json_t *line_region(struct sarif_files *files, const struct source *source, uint32_t line)
{
    if (!source || source->has_changed || line > source->line_starts.count)
        return json_pack("{sI}", "startLine", (json_int_t)line);
    struct encoded_source file = sarif_files_use(files, source);
    uint32_t start = line_text_start(source, line);
    uint32_t end = line_text_end(source, line);
    json_t *region = sarif_region(file, start, end);
    json_object_set_new(region, "snippet", sarif_content(file, source->contents.items + start, end - start));
    return region;
}

static json_t *physical_line(struct sarif_files *files, const struct frame *frame)
{
    const struct source *source = sarif_files_find(files, frame->file);
    json_t *artifact = source
                           ? sarif_source_artifact(files, source)
                           : sarif_recorded_artifact(files, files->recording->files.items[frame->file].path);
    return json_pack("{so so}", "artifactLocation", artifact, "region",
                     line_region(files, source, frame->line));
}

// NULL without a frame.
static json_t *address_of(struct sarif_files *files, const struct frame *frame)
{
    if (!frame)
        return NULL;
    return json_pack("{sI sI ss}", "parentIndex", (json_int_t)sarif_module_index(files, frame->module),
                     "offsetFromParent", (json_int_t)frame->offset, "kind", "instruction");
}

static json_t *physical_module(struct sarif_files *files, const struct frame *frame, uint32_t event)
{
    const struct recording *recording = files->recording;
    const char *path = frame ? recording->names.items[frame->module] : "";
    if (path[0] == '\0')
        path = recording->processes.items[event_process(recording, event)].executable;
    return json_pack("{so s{si} so*}", "artifactLocation",
                     sarif_recorded_artifact(files, path[0] != '\0' ? path : "program"), "region",
                     "startLine", 1, "address", address_of(files, frame));
}

// NULL if it has no name.
static json_t *function_of(const struct recording *recording, const struct frame *frame)
{
    if (!frame || frame->function == 0)
        return NULL;
    return json_pack("[{so ss}]", "fullyQualifiedName", json_text(recording->names.items[frame->function]),
                     "kind", "function");
}

static json_t *location(const struct recording *recording, const struct frame *frame, json_t *physical)
{
    return json_pack("{so* so*}", "physicalLocation", physical, "logicalLocations",
                     function_of(recording, frame));
}

json_t *sarif_call_location(struct sarif_files *files, uint32_t event)
{
    const struct recording *recording = files->recording;
    const struct frame *site = stack_site(recording, recording->events.items[event].stack);
    return location(recording, site,
                    has_line(site) ? physical_line(files, site) : physical_module(files, site, event));
}

json_t *sarif_line_location(struct sarif_files *files, const struct frame *frame)
{
    return location(files->recording, frame, physical_line(files, frame));
}

static json_t *stack_frame(struct sarif_files *files, const struct frame *frame)
{
    const struct recording *recording = files->recording;
    json_t *physical = has_line(frame) ? physical_line(files, frame)
                                       : json_pack("{so}", "address", address_of(files, frame));
    json_t *module = frame->module != 0 ? json_text(recording->names.items[frame->module]) : NULL;
    return json_pack("{so so*}", "location", location(recording, frame, physical), "module", module);
}

json_t *sarif_stacks(struct sarif_files *files, uint32_t stack)
{
    const struct recording *recording = files->recording;
    if (stack_depth(recording, stack) == 0)
        return NULL;
    json_t *frames = json_array();
    for (size_t depth = stack_first_shown(recording, stack); depth < stack_depth(recording, stack); depth++)
        json_array_append_new(frames, stack_frame(files, stack_frame_at(recording, stack, depth)));
    return json_pack("[{so}]", "frames", frames);
}
