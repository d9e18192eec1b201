// Swagger UI has a dark theme, but does not follow the system's by itself.
"use strict";

document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);
