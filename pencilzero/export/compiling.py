"""Compile Numba's LLVM code to a WebAssembly object file, with the LLVM inside llvmlite."""

import functools
import re
from collections.abc import Collection, Iterable, Sequence
from importlib import resources

from llvmlite import binding as llvm

from pencilzero.export.entries import Links
from pencilzero.export.lowering import Lowered, Part
from pencilzero.export.runtime import RUNTIME

LLVM_SOURCES = {
    name: resources.files(__package__).joinpath(f"{name}.ll").read_text("utf-8")
    for name in ("prelude", "multiply")
}
"""The text of the few support functions that are written directly in LLVM IR."""
_TRIPLE = "wasm32-unknown-unknown"
_FEATURES = "+simd128,+bulk-memory,+nontrapping-fptoint,+sign-ext,+mutable-globals"
"""Every major browser has had these since 2023."""
_FOR_EXCEPTIONS = r"NRT_Allocate|NRT_Free|Py\w+|numba_(?:gil_\w+|unpickle|do_raise|runtime_\w+)"
"""The functions that Numba calls to build an exception. In WebAssembly they simply trap."""
_HOOKS = {name: f"hook.{name}" for name in ("step", "observe", "chances", "returns")}


def compile_hooks(part: Part) -> bytes:
    """Compile a game's hooks to bitcode, under the names by which the entry points call them."""
    module = _joined(part.values())
    for name, lowered in part.items():
        module.get_function(lowered.symbol).name = _HOOKS[name]
    return _optimised(module, _HOOKS.values())


def compile_entries(part: Part) -> bytes:
    """Compile entry points to bitcode, as functions that the module exports."""
    module = _joined(part.values())
    for name, lowered in part.items():
        exported = f'"wasm-export-name"="{name}"'
        parameters = ["i32"] * lowered.parameters
        module.link_in(_c_wrapper(name, "i32", parameters, lowered, Links._fields, exported))
    return _optimised(module, part)


def compile_runtime(part: Part) -> bytes:
    """Compile our stand-ins for Numba's C library to bitcode, under that library's names."""
    module = _joined(part.values())
    for name, (_, result, parameters) in RUNTIME.items():
        module.link_in(_c_wrapper(name, result, parameters, part[name], ["heap"]))
    module.link_in(_parsed(LLVM_SOURCES["multiply"]))
    return _optimised(module, [*RUNTIME, "__multi3"])


def object_of(parts: Iterable[bytes]) -> bytes:
    machine = _machine()
    module, *others = map(llvm.parse_bitcode, parts)
    for other in others:
        module.link_in(other)
    return machine.emit_object(module)


@functools.cache
def _machine() -> llvm.TargetMachine:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    target = llvm.Target.from_triple(_TRIPLE)
    return target.create_target_machine("mvp", _FEATURES, opt=3, codemodel="default")


def _parsed(text: str) -> llvm.ModuleRef:
    """Parse LLVM IR that was written for this machine as IR for WebAssembly."""
    # Pointers shrink to four bytes, so a field that held one may no longer be aligned to eight.
    text = re.sub(r"^(.*\b(?:load|store) .*, align) 8\b", r"\1 4", text, flags=re.MULTILINE)
    text = re.sub(r"^target (datalayout|triple) .*", "", text, flags=re.MULTILINE)
    head = f'target datalayout = "{_machine().target_data}"\ntarget triple = "{_TRIPLE}"\n'
    return llvm.parse_assembly(head + text)


def _joined(functions: Iterable[Lowered]) -> llvm.ModuleRef:
    """Link functions into one module, with our reference counting in place of Numba's atomics."""
    joined = _parsed(LLVM_SOURCES["prelude"])
    for lowered in functions:
        text = re.sub(
            r"^define \w+ (\w+ @NRT_(?:incref|decref|MemInfo_data_fast))\(.*?^}",
            r"declare \1(ptr)",
            lowered.text,
            flags=re.MULTILINE | re.DOTALL,
        )
        trap = r"define weak_odr \1 { call void @trap() unreachable }"
        text = re.sub(rf"(?m)^declare ([^@]* @(?:{_FOR_EXCEPTIONS})\(.*\)).*", trap, text)
        module = _parsed(f"{text}\ndeclare void @trap()")
        for function in module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "weak_odr"  # Two of the functions may each bring a third.
        joined.link_in(module)
    return joined


def _c_wrapper(
    name: str,
    result: str,
    parameters: Sequence[str],
    callee: Lowered,
    links: Sequence[str],
    attributes: str = "",
) -> llvm.ModuleRef:
    """Write a C function that calls `callee`, passing `links` first, and traps if it raises."""
    head, body = [], []
    for link in links:
        if link in _HOOKS:
            head.append(f"declare void @{_HOOKS[link]}()")
            body.append(f"%{link} = ptrtoint ptr @{_HOOKS[link]} to i64")
        else:  # Address space 1 holds WebAssembly's globals. LLVM must not narrow the load.
            head.append(f"@{link} = external addrspace(1) global i64")
            body.append(f"%{link} = load volatile i64, ptr addrspace(1) @{link}")
    widening = {"i32": "sext", "i64": "bitcast", "ptr": "ptrtoint"}
    body += [f"%p{n} = {widening[kind]} {kind} %a{n} to i64" for n, kind in enumerate(parameters)]
    passed = [*links, *(f"p{n}" for n in range(callee.parameters))]
    narrowing = f"%answer = {'trunc' if result == 'i32' else 'inttoptr'} i64 %wide to {result}"
    lines = [
        *head,
        f'declare i32 @"{callee.symbol}"(ptr, ptr{", i64" * len(passed)})',
        "declare void @llvm.trap()",
        f"define {result} @{name}({', '.join(f'{k} %a{n}' for n, k in enumerate(parameters))})",
        f"{attributes} {{",
        "%out = alloca i64",
        "%error = alloca ptr",
        *body,
        f'%status = call i32 @"{callee.symbol}"(ptr %out, ptr %error',
        *(f", i64 %{value}" for value in passed),
        ") %is_fine = icmp eq i32 %status, 0",
        "br i1 %is_fine, label %fine, label %failed",
        "failed: call void @llvm.trap() unreachable",
        "fine: %wide = load i64, ptr %out",
        "ret void }" if result == "void" else f"{narrowing} ret {result} %answer }}",
    ]
    return _parsed("\n".join(lines))


def _optimised(module: llvm.ModuleRef, kept: Collection[str]) -> bytes:
    for value in *module.functions, *module.global_variables:
        if not value.is_declaration and not value.name.startswith("llvm."):
            value.linkage = "external" if value.name in kept else "internal"
    builder = llvm.create_pass_builder(_machine(), llvm.create_pipeline_tuning_options(3))
    builder.getModulePassManager().run(module, builder)
    return module.as_bitcode()
