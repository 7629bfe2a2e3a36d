#!/usr/bin/env python3
"""Writes the tables of tables.h. Usage: generate_tables.py vk.xml hidden_extensions.txt OUTPUT"""
import re
import sys
from pathlib import Path
from xml.etree.ElementTree import Element, parse

OURS = {
    "VK_KHR_acceleration_structure",
    "VK_KHR_ray_query",
    "VK_KHR_ray_tracing_maintenance1",
    "VK_KHR_ray_tracing_position_fetch",
}


def is_vulkan(element: Element, attribute: str = "api") -> bool:
    return "vulkan" in element.get(attribute, "vulkan").split(",")


def required_names(block: Element) -> set[str]:
    parts = filter(is_vulkan, block.findall("require"))
    return {item.attrib["name"] for part in parts for item in part if "name" in item.attrib}


def hidden_extensions(registry: Element, extensions: dict[str, Element], listed: set[str]) -> set[str]:
    """The listed extensions, and all that lean on them or on the driver's own structures."""
    takes_structure = {
        item.get("name") or item.findtext("proto/name")
        for item in registry.findall("types/type") + registry.findall("commands/command")
        if any(used.text == "VkAccelerationStructureKHR" for used in item.findall("*/type"))
    }
    hidden = listed | OURS | {name for name, e in extensions.items() if required_names(e) & takes_structure}
    while True:
        leaning = {
            name
            for name, e in extensions.items()
            if hidden & set(re.findall(r"\w+", e.get("depends") or e.get("requires") or ""))
        }
        if leaning <= hidden:
            return hidden - OURS
        hidden |= leaning


def cases(rows: list[tuple[str, str]], default: str) -> str:
    body = "".join(f"    case {label}: return {value};\n" for label, value in rows)
    return f"{{\n    switch (type) {{\n{body}    default: return {default};\n    }}\n}}\n"


def main(registry_path: str, hidden_path: str, output_path: str) -> None:
    registry = parse(registry_path).getroot()
    extensions = {e.attrib["name"]: e for e in registry.findall("extensions/extension") if is_vulkan(e, "supported")}
    listed = set(re.findall(r"^VK_\w+", Path(hidden_path).read_text(encoding="utf-8"), re.MULTILINE))
    hidden = hidden_extensions(registry, extensions, listed)

    # Window systems' structs are left out: they need those systems' headers.
    blocks = [f for f in registry.findall("feature") if is_vulkan(f)]
    blocks += [e for e in extensions.values() if e.get("platform") in (None, "provisional")]
    declared = set().union(*map(required_names, blocks))
    visible = set().union(*(required_names(b) for b in blocks if b.get("name") not in hidden))
    for item in registry.findall("types/type[@alias]"):
        for names in (declared, visible):
            if item.get("name") in names:
                names.add(item.attrib["alias"])

    sizes, features = [], []
    for struct in registry.findall("types/type[@structextends]"):
        name, label = struct.get("name"), struct.findall("member")[0].get("values")
        if name in declared and label:
            sizes.append((label, f"sizeof({name})"))
            if name not in visible and "VkPhysicalDeviceFeatures2" in struct.attrib["structextends"].split(","):
                features.append((label, "true"))

    version = next(
        (t.findall("name")[0].tail or "").strip()
        for t in registry.findall("types/type")
        if t.findtext("name") == "VK_HEADER_VERSION" and is_vulkan(t)
    )
    passed = "".join(f'    "{name}",\n' for name in sorted(extensions.keys() - hidden - OURS))
    Path(output_path).write_text(
        f"""/* Generated from vk.xml by generate_tables.py. */
#define VK_ENABLE_BETA_EXTENSIONS
#include "layer/tables.h"

_Static_assert(VK_HEADER_VERSION == {version}, "vk.xml does not belong to the Vulkan headers");

const char *const passed_extensions[] = {{
{passed}}};
const size_t passed_extension_count = sizeof passed_extensions / sizeof *passed_extensions;

size_t chained_struct_size(VkStructureType type)
{cases(sizes, "0")}
bool is_hidden_feature_struct(VkStructureType type)
{cases(features, "false")}""",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
