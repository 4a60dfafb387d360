(comment) @comment
(ERROR) @opaque
(pair key: (_) @name) @key
