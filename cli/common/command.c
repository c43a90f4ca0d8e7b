#include "cli/common/command.h"

#include "cli/common/cli.h"

bool option_set_flag(void *flag, const struct given_option *given)
{
    (void)given;
    *(bool *)flag = true;
    return true;
}

bool option_set_string(void *string, const struct given_option *given)
{
    *(const char **)string = given->value;
    return true;
}

bool option_add_string(void *strings, const struct given_option *given)
{
    string_array *list = strings;
    array_push(list, given->value);
    return true;
}

bool option_refuse(const struct given_option *given, const char *wanted)
{
    complain("--%s needs %s, and not '%s'", given->name, wanted, given->value);
    return false;
}
