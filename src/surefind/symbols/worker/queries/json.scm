(comment) @comment
(pair key: (_) @name) @key
