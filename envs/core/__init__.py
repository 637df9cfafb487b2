"""The interface that every game implements, and the objects through which Python plays one."""
