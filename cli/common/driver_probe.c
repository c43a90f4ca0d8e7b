#include "cli/common/driver_probe.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "cli/common/isolation.h"
#include "support/memory.h"
#include "support/text.h"

// The command builds without the toolkit, so these values of CUresult are given here.
enum {
    OUT_OF_MEMORY = 2,
    STUB_LIBRARY = 34,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
    SYSTEM_NOT_READY = 802,
    SYSTEM_DRIVER_MISMATCH = 803,
    COMPAT_NOT_SUPPORTED_ON_DEVICE = 804,
    UNKNOWN = 999,
};

static const struct {
    int status;
    const char *advice;
} start_failures[] = {
    {OUT_OF_MEMORY, "it cannot reserve its addresses; lift the limit with `ulimit -v unlimited`"},
    {STUB_LIBRARY, "this is the toolkit's stub; take the stubs folder out of LD_LIBRARY_PATH"},
    {NO_DEVICE, "it finds no GPU; check nvidia-smi, and that this container or job was given one"},
    {INVALID_DEVICE, "it cannot use one of the GPUs; check nvidia-smi and CUDA_VISIBLE_DEVICES"},
    {SYSTEM_NOT_READY, "the system is not ready; start the service nvidia-fabricmanager"},
    {SYSTEM_DRIVER_MISMATCH,
     "the library and the kernel module are of different releases; reboot if the driver "
     "was upgraded, or take other copies of it out of LD_LIBRARY_PATH"},
    {COMPAT_NOT_SUPPORTED_ON_DEVICE,
     "this GPU cannot use the cuda-compat package; take its folder out of LD_LIBRARY_PATH, or remove it"},
    {UNKNOWN,
     "check nvidia-smi, and that the kernel module nvidia_uvm is loaded (`sudo modprobe nvidia_uvm`)"},
};

struct answers {
    struct driver_facts facts;
    char load_error[1024];
    int start_status;
};

static void list_gpus(void *driver, struct driver_facts *facts)
{
    int (*get_count)(int *) = (__typeof__(get_count))dlsym(driver, "cuDeviceGetCount");
    int (*get_device)(int *, int) = (__typeof__(get_device))dlsym(driver, "cuDeviceGet");
    int (*get_name)(char *, int, int) = (__typeof__(get_name))dlsym(driver, "cuDeviceGetName");
    if (!get_count || !get_device || !get_name || get_count(&facts->gpu_count) != 0)
        return;
    for (int i = 0; i < facts->gpu_count && i < DRIVER_NAMED_GPUS; i++) {
        int device;
        if (get_device(&device, i) == 0)
            get_name(facts->gpu_names[i], sizeof facts->gpu_names[i] - 1, device);
    }
}

static void ask(void *data)
{
    struct answers *answers = data;
    unsetenv("CUDA_INJECTION64_PATH"); // or a tool that we run under would be judged too
    void *driver = dlopen(DRIVER_LIBRARY, RTLD_LAZY);
    int (*initialize)(unsigned) = driver ? (__typeof__(initialize))dlsym(driver, "cuInit") : NULL;
    if (!initialize) {
        snprintf(answers->load_error, sizeof answers->load_error, "%s", dlerror());
        return;
    }
    int (*get_version)(int *) = (__typeof__(get_version))dlsym(driver, "cuDriverGetVersion");
    if (get_version)
        get_version(&answers->facts.cuda_version);
    answers->start_status = initialize(0);
    if (answers->start_status == 0)
        list_gpus(driver, &answers->facts);
}

static const char *advice_for(int status)
{
    for (size_t i = 0; i < COUNT_OF(start_failures); i++) {
        if (start_failures[i].status == status)
            return start_failures[i].advice;
    }
    return "check nvidia-smi, and the kernel's log (dmesg)";
}

static bool explain_start_failure(int status, struct error *error)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible && (status == NO_DEVICE || status == INVALID_DEVICE))
        return fail(
            error,
            "the CUDA driver does not start (error %d): CUDA_VISIBLE_DEVICES is '%s'; unset it, or name "
            "a GPU that `nvidia-smi -L` lists",
            status, visible);
    return fail(error, "the CUDA driver does not start (error %d): %s", status, advice_for(status));
}

bool driver_probe(struct driver_facts *facts, unsigned limit_seconds, struct error *error)
{
    struct answers answers = {0};
    struct error mishap;
    bool has_answered =
        isolation_run(&(struct isolated_call){ask, &answers, sizeof answers, limit_seconds}, &mishap);
    *facts = answers.facts;
    // The loader gives a file's whole path once it has found one.
    facts->is_installed = !starts_with(answers.load_error, DRIVER_LIBRARY ":");
    if (!has_answered)
        return fail(error, "the CUDA driver %s: check nvidia-smi, and the kernel's log (dmesg)",
                    mishap.message);
    if (!facts->is_installed)
        return fail(error,
                    "this machine has no CUDA driver (" DRIVER_LIBRARY "): record on one with a GPU and "
                    "NVIDIA's driver; Docker needs --gpus all");
    if (answers.load_error[0] != '\0')
        return fail(error, "the CUDA driver cannot be loaded (%s): install it again", answers.load_error);
    return answers.start_status == 0 || explain_start_failure(answers.start_status, error);
}
