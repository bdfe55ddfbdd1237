/* The commands that a resident DVM runs. docs/generate makes this file from DvmCommand.java. */
static const char *const dvm_commands[][2] = {
    {"dvm", "status"},
    {"dvm", "add"},
    {"dvm", "drain"},
    {"dvm", "stop"},
    {"submit"},
    {"ps"},
    {"wait"},
    {"kill"},
    {"hold"},
    {"release"},
    {"logs"},
    {"events"},
    {"report"},
    {"component", "list"},
    {"component", "install"},
    {"component", "remove"},
};
