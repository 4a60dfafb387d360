(comment) @comment
[(import_statement) (export_statement (export_clause)) (export_statement source: (_))] @import
((variable_declarator value: (call_expression function: (identifier) @_callee)) @import
  (#eq? @_callee "require"))
