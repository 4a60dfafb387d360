[(line_comment) (block_comment)] @comment
[(use_declaration) (extern_crate_declaration)] @import
(attribute_item) @prelude
; The grammar leaves the arguments of a macro, such as `cfg_if!`, unparsed.
([(macro_invocation) (macro_definition)] @opaque
  (#match? @opaque "\\n\\s*(pub\\b|(\\w+ )*(fn|struct|enum|type|trait|mod) )"))

(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function.signature
(macro_definition name: (_) @name) @macro
((arguments (closure_expression) @callback) (#set! refine "calls.argument"))

(struct_item name: (_) @name) @struct
(union_item name: (_) @name) @union
(enum_item name: (_) @name) @enum
(enum_variant name: (_) @name) @constant.member
(enum_variant name: (_) @owner body: (_ (field_declaration name: (_) @name) @field))
(field_declaration name: (_) @name) @field
(type_item name: (_) @name) @type
(associated_type name: (_) @name) @type.signature
(trait_item name: (_) @name) @trait
(trait_item bounds: (_ (_) @base))
((impl_item type: (_) @name) @extension (#set! refine "names.innermost_type"))
(impl_item "!" trait: (_) @ignore)
(impl_item trait: (_) @base)

[(const_item name: (_) @name) (static_item name: (_) @name)] @constant
(mod_item name: (_) @name !body) @module.prototype
(mod_item name: (_) @name) @module
