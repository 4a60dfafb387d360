(comment) @comment
(using_directive) @import
