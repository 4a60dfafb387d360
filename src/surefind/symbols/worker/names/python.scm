; Scopes. A body is the scope, since defaults, annotations and bases are read outside it.
(function_definition name: (_) @name body: (_) @scope.function @value)
(class_definition name: (_) @name body: (_) @scope.class @value)
(lambda body: (_) @scope.function)
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)]
  @scope.block
(_ body: (_) . (for_in_clause right: (_) @outside)) @in

; Bindings
(class_definition superclasses: (_ [(identifier) (attribute)] @base @value) body: (_) @in)
(class_definition superclasses: (_ (subscript value: (_) @base @value)) body: (_) @in)
(class_definition
  superclasses: (_) @_bases body: (_) @scope.interface (#match? @_bases "\\bProtocol\\b"))
(function_definition
  parameters: (_ [
    (identifier) @name
    (default_parameter name: (_) @name)
    (typed_parameter . (identifier) @name type: (_) @type)
    (typed_default_parameter name: (_) @name type: (_) @type)
    (typed_parameter (_ (identifier) @name) type: (_))
    (list_splat_pattern (_) @name)
    (dictionary_splat_pattern (_) @name)])
  body: (_) @in)
(lambda
  parameters: (_ [(identifier) @name (default_parameter name: (_) @name)]) body: (_) @in)
(function_definition return_type: (_) @return @type body: (_) @in)
(return_statement (_) @return @value)
(yield) @return
(assignment left: (identifier) @name !type right: (_) @value)
(assignment left: (identifier) @name type: (_) @type)
(assignment
  left: (attribute object: (_) @_self attribute: (_) @field) !type right: (_) @value
  (#eq? @_self "self"))
(assignment
  left: (attribute object: (_) @_self attribute: (_) @field) type: (_) @type (#eq? @_self "self"))
(assignment left: (attribute object: (_) @_other attribute: (_) @replaced) (#not-eq? @_other "self"))
(named_expression name: (_) @name @hoisted value: (_) @value)
[(_ type_parameters: (_ (type [
   (identifier) @name (splat_type (_) @name) (constrained_type . (type (_) @name))])) @rest)
 (type_alias_statement left: (_ (generic_type (type_parameter (type [
   (identifier) @name (splat_type (_) @name) (constrained_type . (type (_) @name))])))) @rest)]
(for_statement left: (identifier) @name right: (_) @each)
(for_in_clause left: (identifier) @name right: (_) @each)
(with_item value: (as_pattern . (_) @entered alias: (_ (identifier) @name)))
(as_pattern_target [(identifier) @name (tuple (identifier) @name)])
(pattern_list (identifier) @name)
(tuple_pattern (identifier) @name)
(list_pattern (identifier) @name)
(list_splat_pattern (identifier) @name)
([(pattern_list (attribute object: (_) @_self attribute: (_) @field))
  (tuple_pattern (attribute object: (_) @_self attribute: (_) @field))
  (list_pattern (attribute object: (_) @_self attribute: (_) @field))
  (as_pattern_target (attribute object: (_) @_self attribute: (_) @field))
  (for_statement left: (attribute object: (_) @_self attribute: (_) @field))]
  (#eq? @_self "self"))
[(case_pattern (dotted_name . (_) @name @narrowed .))
 (keyword_pattern (dotted_name . (_) @name @narrowed .))
 (as_pattern (case_pattern) (identifier) @name @narrowed)
 (splat_pattern (identifier) @name)]
(match_statement subject: (_) @narrowed)
(call function: (_) @_test arguments: (_ . (_) @narrowed)
  (#any-of? @_test "isinstance" "issubclass" "type"))
(global_statement (_) @outer)
(nonlocal_statement (_) @outer)

; A property holds what its function returns.
(decorated_definition
  (decorator) @_decorator
  definition: (function_definition name: (_) @name body: (_) @property)
  (#match? @_decorator "property$"))
(decorated_definition
  (decorator) @value @nothing
  definition: (function_definition name: (_) @name) @_setter
  (#match? @value "\\.(setter|deleter)$"))

; Imports
(import_statement name: (dotted_name . (_) @import @value @module))
(import_statement name: (aliased_import name: (_) @value @module alias: (_) @import))
(import_from_statement module_name: (_) @module)
(import_from_statement module_name: (_) @value name: (dotted_name (_) @key @import))
(import_from_statement
  module_name: (_) @value name: (aliased_import name: (_ (_) @key) alias: (_) @import))
(import_from_statement module_name: (_) @value (wildcard_import) @base)

; Types
((identifier) @this (#any-of? @this "self" "cls" "Self"))
((identifier) @literal (#any-of? @literal "str" "bytes" "int" "float" "bool"))
([(generic_type . (_) @_name (type_parameter (_) @of))
  (subscript value: (_) @_name subscript: (_) @of)] @same
  (#match? @_name "^(t\\.|typing\\.)?(Optional|Union|Final|ClassVar|[Tt]ype|Awaitable)$"))
([(generic_type . (_) @_name (type_parameter . (_) @of))
  (subscript value: (_) @_name . subscript: (_) @of)] @list
  (#match? @_name
    "^(t\\.|typing\\.)?([Ll]ist|[Ss]et|Sequence|(Async)?(Iterable|Iterator|Generator))$"))
([(generic_type . (_) @_name (type_parameter (_) @of .))
  (subscript value: (_) @_name subscript: (_) @of .)] @map
  (#match? @_name "^(t\\.|typing\\.)?([Dd]ict|(Mutable)?Mapping)$"))
[(type (string (string_content) @of) @same) (subscript (string (string_content) @of) @same)]
(type (string (string_content) @reference) (#match? @reference "^[A-Z]\\w*$"))
(generic_type . (_) @of) @same
[(type (_) @of) (union_type (_) @of) (parenthesized_expression (_) @of) (await (_) @of)] @same
[(binary_operator left: (_) @of operator: "|") (binary_operator operator: "|" right: (_) @of)] @same

; Expressions
(call function: (identifier) @_super (#eq? @_super "super")) @super
(call function: (_) @of) @call
(attribute object: (_) @of attribute: (_) @key) @member
(subscript value: (_) @of subscript: (slice)) @same
(subscript value: (_) @of) @item
(boolean_operator (_) @of) @same
[(conditional_expression . (_) @of) (conditional_expression (_) @of .)] @same
(none) @nothing
[(string) (concatenated_string) (integer) (float) (list) (dictionary) (set) (tuple)] @literal
(keyword_argument name: (_) @label)
(keyword_pattern . (identifier) @key)
[(case_pattern (dotted_name (_) . (_) @key)) (keyword_pattern (dotted_name (_) . (_) @key))
 (union_pattern (dotted_name (_) . (_) @key)) (class_pattern (dotted_name (_) . (_) @key))
 (dict_pattern (dotted_name (_) . (_) @key))]
(identifier) @reference
(ERROR (identifier) @key)

[(comment) (import_statement) (import_from_statement)] @mention
(expression_statement . (string . (string_start) . (string_content) . (string_end)) @mention .)
(assignment left: (_) @_all right: (_) @mention (#eq? @_all "__all__"))
