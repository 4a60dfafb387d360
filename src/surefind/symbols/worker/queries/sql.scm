(column_definition name: (_) @name) @field
