return require(script.Parent.selfish)
