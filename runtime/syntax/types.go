package syntax

import "strings"

// maxTypeLength is Luau's limit on the members of one union or intersection.
const maxTypeLength = 1000

// skipTypeDeclaration parses what follows the word `type`.
func (p *parser) skipTypeDeclaration() {
	if p.tok.kind != tokFunction {
		p.name("type name")
		p.skipGenerics(true)
		p.expect('=', "type alias")
		p.skipType()
		return
	}
	keyword, outer := p.take(), p.typeFunction
	p.name("type function name")
	p.inType++
	p.typeFunction = len(p.functions)
	p.functionBody(p.signature(keyword.pos, keyword))
	p.typeFunction = outer
	p.inType--
}

// skipGenerics parses the `<T, U...>` of a declaration, if there is one.
func (p *parser) skipGenerics(allowDefaults bool) {
	if p.tok.kind != '<' {
		return
	}
	open := p.take()
	sawPack, sawDefault := false, false
	for more := true; more; more = p.comma("type", '>') {
		p.name("")
		isPack := p.accept(tokEllipsis)
		if sawPack && !isPack {
			p.fail(p.tok.pos, "Generic types come before generic type packs")
		}
		hasDefault := allowDefaults && p.accept('=')
		switch start := p.tok.pos; {
		case hasDefault && isPack:
			if !p.skipPack() && !p.skipSimpleType(true) {
				p.fail(start, "Expected type pack after '=', got type")
			}
		case hasDefault:
			p.skipType()
		case sawDefault && isPack:
			p.fail(start, "Expected default type pack after type pack name")
		case sawDefault:
			p.fail(start, "Expected default type after type name")
		}
		sawPack, sawDefault = isPack, hasDefault
	}
	p.closeBracket('>', open)
}

// skipInstantiation parses `<<T, U>>` if it is next.
func (p *parser) skipInstantiation() bool {
	if p.tok.kind != '<' || p.next() != '<' {
		return false
	}
	open := p.take()
	p.skipTypeArguments()
	p.closeBracket('>', open)
	return true
}

func (p *parser) skipTypeArguments() {
	open := p.take()
	for more := p.tok.kind != '>'; more; more = p.accept(',') {
		if start := p.tok.pos; p.tok.kind == '(' {
			if !p.skipSimpleType(true) {
				p.skipTypeOperators(start, 1)
			}
		} else if !p.skipPack() {
			p.skipType()
		}
	}
	p.closeBracket('>', open)
}

// skipGenericPack parses `T...` if it is next.
func (p *parser) skipGenericPack() bool {
	return p.atNameBefore(tokEllipsis) && p.accept(tokName) && p.accept(tokEllipsis)
}

// skipPack parses `...T` or `T...` if one is next.
func (p *parser) skipPack() bool {
	if p.accept(tokEllipsis) {
		p.skipType()
		return true
	}
	return p.skipGenericPack()
}

func (p *parser) skipType() {
	start, members := p.tok.pos, 0
	if p.tok.kind != '|' && p.tok.kind != '&' {
		p.skipSimpleType(false)
		members++
	}
	p.skipTypeOperators(start, members)
}

func (p *parser) atTypeOperator() bool {
	return p.tok.kind == '|' || p.tok.kind == '&' || p.tok.kind == '?'
}

// skipTypeOperators parses the rest of a union or intersection that has some members already.
func (p *parser) skipTypeOperators(start Pos, members int) {
	p.descend("type annotation")
	union, intersection := false, false
	for p.atTypeOperator() {
		operator := p.take().kind
		union, intersection = union || operator != '&', intersection || operator == '&'
		if operator == '?' {
			continue
		}
		at := p.tok.pos
		p.skipSimpleType(false)
		if members++; members > maxTypeLength {
			p.fail(at, "Exceeded allowed type length; simplify your type annotation to make the code compile")
		}
	}
	if p.tok.kind == tokEllipsis {
		p.fail(p.tok.pos, "Unexpected '...' after type annotation")
	}
	if union && intersection {
		p.fail(start, "Mixing union and intersection types is not allowed; consider wrapping in parentheses.")
	}
	p.depth--
}

// skipSimpleType parses a type with no operators. Where allowPack is set it also takes
// a list in parentheses, and reports that it did.
func (p *parser) skipSimpleType(allowPack bool) (isPack bool) {
	depth := p.depth
	p.descend("type annotation")
	switch start := p.tok.pos; p.tok.kind {
	case tokNil, tokTrue, tokFalse:
		p.advance()
	case tokString, tokLongString:
		p.stringLiteral()
	case tokName:
		p.skipNamedType()
	case '{':
		p.descend("type annotation")
		p.skipTableType()
	case '(', '<':
		p.descend("type annotation")
		isPack = p.skipParenthesisedType(allowPack)
	case tokAttribute, tokAttributeList:
		p.fail(start, "attributes are not allowed in declaration context")
	case tokInterpFirst, tokInterpWhole:
		p.simpleExpr()
		p.fail(start, "Interpolated string literals cannot be used as types")
	case tokBrokenString:
		p.fail(start, brokenString)
	case tokFunction:
		p.fail(start, "Using 'function' as a type annotation is not supported, "+
			"consider replacing with a function type annotation e.g. '(...any) -> ...any'")
	default:
		p.fail(onLineOf(p.prev.pos, start), "Expected type, got %s", p.tok)
	}
	p.depth = depth
	return isPack
}

func (p *parser) skipNamedType() {
	switch name := p.take(); {
	case p.accept('.'):
		p.name("field name")
	case p.tok.kind == tokEllipsis:
		p.fail(p.tok.pos, "Unexpected '...' after type name; type pack is not allowed in this context")
	case name.text == "typeof":
		open := p.expect('(', "typeof type")
		p.inType++
		p.expr()
		p.inType--
		p.closeBracket(')', open)
		return
	}
	if p.tok.kind == '<' {
		p.skipTypeArguments()
	}
}

func (p *parser) skipTableType() {
	open := p.take()
	hasIndexer := false
	for first := true; p.tok.kind != '}'; first = false {
		if (p.atWord("read") || p.atWord("write")) && p.next() != ':' {
			p.advance()
		}
		if first && p.tok.kind != '[' && !p.atNameBefore(':') {
			p.skipType() // an array, as in {number}
			break
		}
		start := p.tok.pos
		isIndexer := p.skipTableTypeKey()
		p.expect(':', "table field")
		p.skipType()
		if isIndexer && hasIndexer {
			p.fail(start, "Cannot have more than one table indexer")
		}
		hasIndexer = hasIndexer || isIndexer
		if !p.accept(',') && !p.accept(';') {
			break
		}
	}
	p.closeBracket('}', open)
}

// skipTableTypeKey parses `name`, `["name"]` or `[T]`, and reports whether it was the last.
func (p *parser) skipTableTypeKey() (isIndexer bool) {
	if p.tok.kind != '[' {
		p.name("table field")
		return false
	}
	open := p.take()
	isIndexer = !p.atString() || p.next() != ']'
	if isIndexer {
		p.skipType()
	} else if key := p.take(); key.kind == tokString {
		if name, ok := unescape(key.text); !ok || strings.Contains(name, "\x00") {
			p.fail(open.pos, `String literal contains malformed escape sequence or \0`)
		}
	}
	p.closeBracket(']', open)
	return isIndexer
}

// A typeList sums up a list of types in parentheses.
type typeList struct {
	count          int
	named, hasPack bool
}

// skipTypeList parses the list after its opening parenthesis.
func (p *parser) skipTypeList(open token) (list typeList) {
	for more := p.tok.kind != ')'; more; more = p.comma("type", ')') {
		if list.hasPack = p.skipPack(); list.hasPack {
			break
		}
		if p.atNameBefore(':') {
			p.advance()
			p.advance()
			list.named = true
		}
		p.skipType()
		list.count++
	}
	p.closeBracket(')', open)
	return list
}

// skipParenthesisedType parses a function type, a type in parentheses or, if allowed, a pack.
func (p *parser) skipParenthesisedType(allowPack bool) (isPack bool) {
	start, generic := p.tok.pos, p.tok.kind == '<'
	p.skipGenerics(false)
	list := p.skipTypeList(p.expect('(', "function parameters"))
	if !generic && !list.named && p.tok.kind != tokArrow && p.tok.kind != ':' {
		if list.count == 1 && !list.hasPack {
			return allowPack && !p.atTypeOperator()
		}
		if allowPack {
			return true
		}
		if list.count == 0 {
			p.fail(start, "Expected '->' after '()' when parsing function type; did you mean 'nil'?")
		}
	}
	p.skipFunctionResult()
	return false
}

func (p *parser) skipFunctionResult() {
	if p.tok.kind == ':' {
		p.fail(p.tok.pos, "Return types in function type annotations are written after '->' instead of ':'")
	}
	p.descend("type annotation")
	p.expect(tokArrow, "function type")
	p.skipReturnType()
	p.depth--
}

func (p *parser) skipReturnType() {
	p.descend("type annotation")
	if start := p.tok.pos; p.tok.kind == '(' {
		if list := p.skipTypeList(p.take()); list.named || p.tok.kind == tokArrow {
			p.skipFunctionResult()
		} else if list.count == 1 {
			p.skipTypeOperators(start, 1)
		}
	} else if !p.skipPack() {
		p.skipType()
	}
	p.depth--
}
