"""Places a program's two fields in memory. With -DCURED, APART gives each a line of its own."""
from dataclasses import dataclass

from traits import Traits

# The third field, which both threads swap now and then.
PEAK = "peak"


@dataclass(frozen=True)
class Layout:
    # C that defines the type Root and the fields.
    declarations: str
    # A C expression for a new Root*, evaluated in main.
    make_root: str
    # Each field as a C lvalue, in terms of `root` and the random number `x`.
    fields: tuple[str, str]
    # What a right name for each field contains.
    names: tuple[str, str]
    peak: str = ""


def structure(traits: Traits) -> Layout:
    first, second = traits.names
    gap = f"char cold[{traits.gap_bytes}]; " if traits.gap_bytes else ""
    if "nested" in traits.layout:
        types = f"struct Intake {{ Field {first}; {gap}}};\nstruct Output {{ Field {second}; }};\n"
        members = "struct Intake intake; APART struct Output output;"
        paths = f"intake.{first}", f"output.{second}"
    else:
        types, members, paths = "", f"Field {first}; {gap}APART Field {second};", (first, second)
    types += f"typedef struct Server {{ {members} APART long {PEAK}; }} LINE_START Root;\n"
    variable, make_root, base = {
        "global": ("Root server;", "NULL", "server."),
        "heap": ("", "allocate(sizeof(Root))", "root->"),
        "stack": ("", "&on_stack", "root->"),
        "table": ("", "allocate(16 * sizeof(Root))", "root[x >> 60]."),
    }[traits.layout.split()[0]]
    return Layout(types + variable, make_root, (base + paths[0], base + paths[1]), traits.names, base + PEAK)


def array(traits: Traits) -> Layout:
    name = traits.names[0]
    types = f"typedef struct Slot {{ APART Field {name}; }} Root;\n"
    if traits.layout == "heap array":
        return Layout(types, "allocate(8 * sizeof(Root))", (f"root[0].{name}", f"root[1].{name}"), (name, name))
    fields = f"slots[0].{name}", f"slots[1].{name}"
    return Layout(types + "Root slots[16] LINE_START;", "NULL", fields, fields)


def separate_globals(traits: Traits) -> Layout:
    # A section of their own keeps them together, in whichever order the compiler emits them.
    text = 'typedef char Root;\n__asm__(".pushsection hot, \\"aw\\"\\n.balign 128\\n.popsection");\n'
    for name in traits.names:
        text += f'APART Field {name} __attribute__((section("hot"), aligned(_Alignof(Field))));\n'
    return Layout(text, "NULL", traits.names, traits.names)


def heap_neighbours(traits: Traits) -> Layout:
    first, second = traits.names
    text = f"""struct Intake {{ Field {first}; }};
struct Output {{ Field {second}; }};
typedef struct Server {{ struct Intake* intake; struct Output* output; }} Root;
static Root* make_server(void) {{
  Root* root = allocate(sizeof(Root));
#ifdef CURED
  root->intake = allocate(sizeof(struct Intake));
  root->output = allocate(sizeof(struct Output));
#else
  do {{
    root->intake = root->output ? (void*)root->output : calloc(1, sizeof(struct Intake));
    root->output = calloc(1, sizeof(struct Output));
  }} while (LINE_OF(root->intake) != LINE_OF(root->output));
#endif
  return root;
}}"""
    return Layout(text, "make_server()", (f"root->intake->{first}", f"root->output->{second}"), traits.names)


def layout_of(traits: Traits) -> Layout:
    special = {
        "globals": separate_globals,
        "global array": array,
        "heap array": array,
        "heap neighbours": heap_neighbours,
    }
    return special.get(traits.layout, structure)(traits)
