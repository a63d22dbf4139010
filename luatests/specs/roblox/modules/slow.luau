task.wait(1)
return {}
