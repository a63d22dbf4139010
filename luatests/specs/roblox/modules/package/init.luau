return require("@self/inner")
