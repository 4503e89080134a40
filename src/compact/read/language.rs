//! What each grammar calls the things that the filter looks for.

use std::path::Path;

/// A grammar, and the kinds of its nodes.
pub struct Language {
    pub grammar: fn() -> tree_sitter::Language,
    pub imports: &'static [&'static str],
    /// Nodes whose `body` field is code to fold.
    pub functions: &'static [&'static str],
    /// Other nodes whose first line helps to find one's way.
    pub types: &'static [&'static str],
    /// Go has no doc syntax: any comment right above a declaration documents it.
    pub documents_by_position: bool,
}

const TYPESCRIPT: Language = Language {
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    imports: &["import_statement"],
    functions: &[
        "function_declaration",
        "function_expression",
        "generator_function",
        "generator_function_declaration",
        "arrow_function",
        "method_definition",
    ],
    types: &[
        "class_declaration",
        "abstract_class_declaration",
        "interface_declaration",
        "type_alias_declaration",
        "enum_declaration",
        "export_statement",
    ],
    documents_by_position: false,
};

/// Reads JavaScript too, JSX included.
const TSX: Language = Language { grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(), ..TYPESCRIPT };

const PYTHON: Language = Language {
    grammar: || tree_sitter_python::LANGUAGE.into(),
    imports: &["import_statement", "import_from_statement"],
    functions: &["function_definition"],
    types: &["class_definition"],
    documents_by_position: false,
};

const RUST: Language = Language {
    grammar: || tree_sitter_rust::LANGUAGE.into(),
    imports: &["use_declaration", "extern_crate_declaration"],
    functions: &["function_item"],
    types: &["struct_item", "enum_item", "trait_item", "impl_item", "mod_item", "type_item", "macro_definition"],
    documents_by_position: false,
};

const GO: Language = Language {
    grammar: || tree_sitter_go::LANGUAGE.into(),
    imports: &["import_declaration"],
    functions: &["function_declaration", "method_declaration", "func_literal"],
    types: &["type_declaration"],
    documents_by_position: true,
};

const JAVA: Language = Language {
    grammar: || tree_sitter_java::LANGUAGE.into(),
    imports: &["import_declaration"],
    functions: &["method_declaration", "constructor_declaration"],
    types: &["class_declaration", "interface_declaration", "enum_declaration", "record_declaration"],
    documents_by_position: false,
};

const C: Language = Language {
    grammar: || tree_sitter_c::LANGUAGE.into(),
    imports: &["preproc_include"],
    functions: &["function_definition"],
    types: &["type_definition", "field_declaration_list", "enumerator_list"],
    documents_by_position: false,
};

impl Language {
    pub fn of(path: &Path) -> Option<&'static Self> {
        Some(match path.extension()?.to_str()? {
            "ts" | "mts" | "cts" => &TYPESCRIPT,
            "tsx" | "js" | "jsx" | "mjs" | "cjs" => &TSX,
            "py" | "pyi" | "pyw" => &PYTHON,
            "rs" => &RUST,
            "go" => &GO,
            "java" => &JAVA,
            "c" | "h" => &C,
            _ => return None,
        })
    }
}
