replicas: 3 # forks that share the queue in .agent/tasks
agent: claude # for each task that names no agent of its own
gate: node --test # must pass before a change lands
