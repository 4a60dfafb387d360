; Scopes
[(struct_item name: (_) @name) (enum_item name: (_) @name) (union_item name: (_) @name)]
  @scope.class @value
(trait_item name: (_) @name body: (_) @scope.interface @value)
(impl_item type: (_) @base @value body: (_) @scope.extension @in)
(impl_item trait: (_) @base @value body: (_) @in)
(mod_item name: (_) @name body: (_) @scope.module @value)
[(function_item name: (_) @name) (function_signature_item name: (_) @name)] @scope.function @value
(closure_expression) @scope.function
[(block) (match_arm) (if_expression) (while_expression) (for_expression) (impl_item)] @scope.block

; Bindings. A method and a field can share a name.
(declaration_list
  [(function_item name: (_) @method parameters: (_ (self_parameter)))
   (function_signature_item name: (_) @method parameters: (_ (self_parameter)))] @value)
(trait_item bounds: (_ (_) @base @value) body: (_) @in)
(field_declaration name: (_) @data type: (_) @type)
(enum_variant name: (_) @name)
(macro_definition name: (_) @name)
(type_item name: (_) @name type: (_) @value)
(type_parameter name: (_) @name bounds: (_ . (_) @value)?)
[(struct_item type_parameters: (_ (type_parameter name: (_) @name @as_type)))
 (enum_item type_parameters: (_ (type_parameter name: (_) @name @as_type)))
 (union_item type_parameters: (_ (type_parameter name: (_) @name @as_type)))] @in
[(trait_item name: (_) @rest type_parameters: (_)) (type_item name: (_) @rest type_parameters: (_))]
[(const_item name: (_) @name type: (_) @type) (static_item name: (_) @name type: (_) @type)
 (parameter pattern: (identifier) @name type: (_) @type)]
[(function_item return_type: (_) @return @type)
 (function_signature_item return_type: (_) @return @type)]
(let_declaration pattern: (identifier) @name type: (_) @type) @rest
(let_declaration pattern: (identifier) @name value: (_) @value) @rest
(let_declaration pattern: (identifier) @name) @rest
((let_declaration pattern: (tuple_pattern (identifier) @name)) @rest (#match? @name "^[a-z_]"))
([(let_declaration
    pattern: (tuple_struct_pattern type: (_) @_some (identifier) @name) value: (_) @indexed)
  (let_condition
    pattern: (tuple_struct_pattern type: (_) @_some (identifier) @name) value: (_) @indexed)] @rest
  (#any-of? @_some "Some" "Ok") (#match? @name "^[a-z_]"))
(for_expression pattern: (identifier) @name value: (_) @each body: (_) @in)
(closure_parameters (identifier) @name)
([(tuple_pattern (identifier) @name) (tuple_struct_pattern type: (_) (identifier) @name)
  (match_pattern . (identifier) @name) (field_pattern pattern: (identifier) @name)
  (ref_pattern (identifier) @name) (reference_pattern (identifier) @name)]
  (#match? @name "^[a-z_]"))
(field_pattern name: (shorthand_field_identifier) @name @label)

; Imports. A path inside braces starts from the path before them.
(mod_item name: (_) @import @value @module !body) @mention
(scoped_use_list
  path: (_) @of
  list: (use_list [
    (identifier) @key @member
    (use_as_clause path: (identifier) @key @member)
    (use_wildcard (identifier) @key @member)
    (scoped_use_list path: (identifier) @key @member)
    (scoped_identifier path: (identifier) @key @member)
    (_ path: (scoped_identifier path: (identifier) @key @member))]))
(scoped_use_list path: [(identifier) @import (scoped_identifier name: (_) @import)] @value
  list: (use_list (self)))
(use_declaration argument: (scoped_identifier name: (_) @import) @value)
(use_list [(identifier) @import (scoped_identifier name: (_) @import)] @value)
(use_as_clause path: (_) @value alias: (_) @import)
(use_wildcard (_) @base @value)
[(crate) (super)] @module
(scoped_identifier path: (self) @module)

; Expressions
(self) @this
([(identifier) (type_identifier)] @this (#eq? @this "Self"))
(generic_type type: (_) @_name type_arguments: (_ . (_) @of)
  (#any-of? @_name "Box" "Rc" "Arc")) @same
(generic_type type: (_) @_name type_arguments: (_ . (_) @of)
  (#match? @_name "(^|::)(Vec|Option|Result|HashSet)$")) @list
(generic_type type: (_) @_name type_arguments: (_ (_) @of .)
  (#any-of? @_name "HashMap" "BTreeMap")) @map
(array_type element: (_) @of) @list
[(field_expression value: (_) @of field: (field_identifier) @key)
 (scoped_identifier path: (_) @of name: (_) @key)
 (scoped_type_identifier path: (_) @of name: (_) @key)] @member
(call_expression function: (_) @of) @call
(struct_expression name: (_) @of) @instance
[(index_expression . (_) @of) (try_expression (_) @of)] @item
[(generic_type type: (_) @of) (generic_function function: (_) @of) (reference_type type: (_) @of)
 (abstract_type trait: (_) @of) (dynamic_type trait: (_) @of) (await_expression (_) @of)
 (reference_expression value: (_) @of) (parenthesized_expression (_) @of)] @same
[(string_literal) (primitive_type)] @literal
(field_initializer field: (_) @label)
; A macro's arguments are only tokens, so a name after a dot or a path cannot be followed.
(token_tree ["." "::"] . (identifier) @key)
(shorthand_field_initializer (_) @key)
[(identifier) (type_identifier)] @reference
(ERROR (identifier) @key)

[(line_comment) (block_comment) (use_declaration)] @mention
