"""Prints HTML's named character references as C++, for mime/markup/references.cpp."""

from html.entities import html5


def octal(text: str) -> str:
    return "".join(f"\\{byte:03o}" for byte in text.encode())


def main() -> None:
    print("// Made by cmake/entities.py: each name and then its characters, both ended by NUL.")
    for name, characters in sorted(html5.items()):
        print(f'"{name}\\000{octal(characters)}\\000"')


if __name__ == "__main__":
    main()
